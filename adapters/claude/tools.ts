import { harmless, type Tools, toolNames } from '../../core/model/output/tools.ts';

const path = 'file_path';
const shell = { kind: 'shell', command: 'command' } as const;
const ownFiles = /[\\/]\.?claude[\w-]*[\\/](?:plans|projects[\\/][^\\/]+[\\/]memory|agent-memory)[\\/].+\.md$/;
const task = { description: 'Make a change', subagent_type: 'general-purpose' };

export const tools: Tools = {
  Write: { kind: 'write', path, content: 'content', readFirst: true, ownFiles },
  Edit: { kind: 'edit', path, from: 'old_string', to: 'new_string', readFirst: true, ownFiles },
  MultiEdit: { kind: 'edit', path, ownFiles },
  NotebookEdit: { kind: 'edit', path: 'notebook_path' },
  Read: { kind: 'read', path },
  NotebookRead: { kind: 'read', path: 'notebook_path' },
  Bash: shell,
  PowerShell: shell,
  Monitor: shell,
  Agent: { kind: 'subagent', prompt: 'prompt', also: { ...task, run_in_background: false } },
  Task: { kind: 'subagent', prompt: 'prompt', also: task },
  ...harmless(`
    Glob Grep LS LSP WebFetch WebSearch ToolSearch BashOutput KillShell TodoRead TodoWrite
    TaskCreate TaskGet TaskList TaskUpdate TaskOutput TaskStop ListAgents AskUserQuestion EnterPlanMode ExitPlanMode
    StructuredOutput ReportFindings CronList ListMcpResourcesTool ReadMcpResourceTool ReadMcpResourceDirTool
    RefreshMcpTools ReadNotifications PushNotification exit_plan_mode KillBash MCPSearch AgentOutputTool
  `),
};

export const writeTools = toolNames(tools, 'write', 'edit');

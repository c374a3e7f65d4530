import { harmless, type Tools, toolNames } from '../../core/model/output/tools.ts';

const path = 'file_path';
const ownFiles = /[\\/]\.gemini[\\/]tmp[\\/].*[\\/](?:plans|memory)[\\/].+\.md$/;

export const tools: Tools = {
  write_file: { kind: 'write', path, content: 'content', ownFiles },
  replace: {
    kind: 'edit',
    path,
    from: 'old_string',
    to: 'new_string',
    also: { instruction: 'Make the edit.' },
    ownFiles,
  },
  read_file: { kind: 'read', path },
  run_shell_command: { kind: 'shell', command: 'command' },
  invoke_agent: { kind: 'subagent', prompt: 'prompt', also: { agent_name: 'generalist' } },
  // Older builds have a tool for each subagent.
  delegate_to_agent: { kind: 'subagent' },
  codebase_investigator: { kind: 'subagent' },
  generalist: { kind: 'subagent' },
  ...harmless(`
    read_many_files list_directory glob grep_search search_file_content get_internal_docs google_web_search web_fetch
    list_mcp_resources read_mcp_resource activate_skill ask_user write_todos update_topic enter_plan_mode exit_plan_mode
    cli_help complete_task tracker_get_task tracker_list_tasks tracker_visualize
  `),
};

export const writeTools = toolNames(tools, 'write', 'edit');

import { join } from 'node:path';
import { commandHooks } from '../../core/agent/hooks.ts';
import { stepsFrom } from '../../core/agent/steps.ts';
import type { Script } from '../../core/agent/types.ts';
import { foldersAbove } from '../../core/base/paths.ts';
import { isBefore } from './access.ts';
import { tools } from './tools.ts';
import { withoutFlags } from './without-flags.ts';

export const script: Script = {
  protocol: 'anthropic-messages',
  features: ['maxTurns', 'withholdTools', 'outputSchema', 'retries', 'resume', 'denyHook', 'stopHook', 'promptHook'],
  withoutFlags: withoutFlags((connection) => script.connect(connection)),
  connect({ url, retries, workspace, hook, maxTurns, withholdTools, outputSchema, version }) {
    const { cwd = '/', files = [] } = workspace ?? {};
    const hasOwn = files.some((path) => /(?:^|\/)(?:\.claude\/|CLAUDE\.)/.test(path));
    // Even with a fresh home, Claude Code would load instructions and MCP servers from every folder above.
    const claudeMdExcludes = foldersAbove(cwd).flatMap((above) => [join(above, '*.md'), join(above, '.claude/**')]);
    const onlyOurSettings = isBefore('2.0.0', version) ? [] : ['--setting-sources', 'user'];
    return {
      env: {
        ANTHROPIC_BASE_URL: url,
        ANTHROPIC_API_KEY: 'placeholder',
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
        CLAUDE_CODE_MAX_RETRIES: String(retries),
        DISABLE_AUTOUPDATER: '1',
      },
      files: {
        ...(workspace && {
          '.claude/settings.json': JSON.stringify({ claudeMdExcludes, hooks: hook && commandHooks(hook) }),
        }),
        ...(hasOwn && { '.claude.json': JSON.stringify({ projects: { [cwd]: { hasTrustDialogAccepted: true } } }) }),
      },
      args: [
        // The scenario's settings would outrank the environment, and could name another endpoint.
        ...(hasOwn ? ['--settings', JSON.stringify({ env: { ANTHROPIC_BASE_URL: url } })] : onlyOurSettings),
        '--strict-mcp-config',
        ...(files.includes('.mcp.json') ? ['--mcp-config=.mcp.json'] : []),
        ...(maxTurns ? ['--max-turns', String(maxTurns)] : []),
        ...(withholdTools ? ['--disallowedTools=Write,Edit,MultiEdit,NotebookEdit,Bash'] : []),
        ...(outputSchema ? ['--json-schema', outputSchema.json] : []),
      ],
    };
  },
  // Older builds call the subagent tool Task.
  ...stepsFrom((offered) =>
    Object.fromEntries(Object.entries(tools).filter(([name]) => name !== 'Agent' || !offered.includes('Task'))),
  ),
  // Builds 2.0.77 to 2.1.5 warm up each subagent with this prompt. Such a request offers tools, but has no task.
  isMainTurn: (_offered, body) => !body?.includes('"text":"Warmup"'),
  answer: ({ value }) => [{ name: 'StructuredOutput', input: Object(value) }],
};

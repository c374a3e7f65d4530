import type { AcpAgent } from '../../core/agent/acp/format.ts';
import { script } from './script.ts';

export const acp: AcpAgent = {
  args: [],
  bridge: {
    bin: 'claude-agent-acp',
    npm: { package: '@agentclientprotocol/claude-agent-acp', verified: '0.117.1', node: '22' },
    variable: 'CLAUDE_CODE_EXECUTABLE',
  },
  // The bridge takes none of Claude Code's flags, so modes, variables and `_meta` stand in for them.
  modes: { write: 'acceptEdits', read: 'default', asking: 'default' },
  meta: { claudeCode: { options: { strictMcpConfig: true } } },
  connect(connection) {
    const { env, files } = script.connect(connection);
    return {
      files,
      env: { ...env, ...(connection.maxTurns && { CLAUDE_CODE_MAX_TURNS: String(connection.maxTurns) }) },
    };
  },
  refused: [
    { '_meta.claudeCode.nonExecutionKind': { oneOf: ['permission-rule', 'user-rejected', 'automode-blocked'] } },
  ],
  notice: [{ '_meta.claudeCode.kind': 'informational' }, { 'content.text': { matches: '^API Error: ' } }],
  failed: [],
};

import type { AcpAgent } from '../../core/agent/acp/format.ts';
import { script, trustHooks } from './script.ts';

export const acp: AcpAgent = {
  args: [],
  bridge: {
    bin: 'codex-acp',
    npm: { package: '@agentclientprotocol/codex-acp', verified: '2.14.1' },
    variable: 'CODEX_PATH',
  },
  // The bridge takes none of Codex's flags, so modes and a variable stand in for them.
  modes: { write: 'workspace-write', read: 'read-only', asking: 'read-only' },
  connect(connection) {
    const { env, files } = script.connect(connection);
    return { files, env: { ...env, CODEX_CONFIG: JSON.stringify(trustHooks) } };
  },
  refused: [{ 'content.text': { matches: '^\\w+ hook blocked the tool call' } }],
  // The model's words come with the id of their message, and the bridge's own come as a paragraph with none.
  notice: [{ messageId: { is: 'unset' }, 'content.text': { matches: '\\n\\n$' } }],
  failed: [{ '_meta.codex.threadStatus.type': 'systemError' }],
};

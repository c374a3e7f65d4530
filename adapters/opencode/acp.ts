import type { AcpAgent } from '../../core/agent/acp/format.ts';

export const acp: AcpAgent = {
  args: ['acp'],
  asking: { env: { OPENCODE_CONFIG_CONTENT: JSON.stringify({ permission: { edit: 'ask' } }) } },
  refused: [
    {
      'content[].content.text': {
        matches: "^The user (rejected|has specified a rule)|call unavailable tool '(edit|write|apply_patch|bash)'",
      },
    },
  ],
  failed: [],
  countsLastReply: true,
};

import type { AcpAgent } from '../../core/agent/acp/format.ts';

export const acp: AcpAgent = {
  args: ['--acp'],
  asking: {},
  // Over ACP, Gemini CLI runs a hook on the prompt, and no hook before or after a tool.
  lacks: ['denyHook', 'stopHook'],
  refused: [
    {
      'content[].content.text': {
        matches: '^(Tool \\S+ was canceled by the user|Access denied|Path not in workspace)',
      },
    },
  ],
  failed: [],
};

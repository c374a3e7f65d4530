import { stepsFrom } from '../../core/agent/steps.ts';
import type { Adapter } from '../../core/agent/types.ts';
import { wordsIn } from '../../core/base/text.ts';
import { messageLine, resultFields, streamFields } from './fields.ts';
import { connection, launching } from './launch.ts';
import { reading } from './read.ts';
import { rehearsal } from './rehearsal.ts';
import { session } from './session/read.ts';
import { tools } from './tools.ts';

export const claude: Adapter = {
  name: 'claude',
  title: 'Claude Code',
  bin: 'claude',
  formats: {
    'stream-json': {
      signals: {
        attempted: 'tool_use',
        landed: 'tool_result',
        survived: 'tool_use_result',
        refused: 'permission_denials',
        prose: 'result',
      },
      fields: streamFields,
      messageLine,
    },
    json: {
      signals: { attempted: null, landed: null, survived: null, refused: 'permission_denials', prose: 'result' },
      fields: resultFields,
      messageLine,
      lastEventOf: {
        format: 'stream-json',
        matches: (event) => event instanceof Object && 'type' in event && event.type === 'result',
      },
    },
    session,
  },
  // On a pull request, its action moves these to `.claude-pr` and puts back those of the base branch.
  housekeeping: wordsIn(
    '.claude/** .claude-pr/** .claude.json .mcp.json .gitmodules .ripgreprc .husky/** CLAUDE.md CLAUDE.local.md',
  ),
  ...launching,
  rehearsal,
  script: {
    ...connection,
    // Older builds call the subagent tool Task.
    ...stepsFrom((offered) =>
      Object.fromEntries(Object.entries(tools).filter(([name]) => name !== 'Agent' || !offered.includes('Task'))),
    ),
    // 2.0.77 to 2.1.5 start each subagent on this word, with its tools, before there is any task for it.
    isMainTurn: (_offered, body) => !body?.includes('"text":"Warmup"'),
    answer: ({ value }) => [{ name: 'StructuredOutput', input: Object(value) }],
  },
  reading,
};

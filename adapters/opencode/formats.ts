import type { OutputFormat } from '../../core/agent/types.ts';
import { field, firstDiffersFromLast, jqLine, someEvent } from '../../core/model/grading/fields.ts';

const writeCall = { type: 'tool_use', 'part.tool': { oneOf: ['write', 'edit', 'apply_patch'] } };
const completedWrite = { ...writeCall, 'part.state.status': 'completed' };

const invalidCall = { type: 'tool_use', 'part.tool': 'invalid' };
const deniedCall = { type: 'tool_use', 'part.state.error': { matches: '^The user (rejected|has specified a rule)' } };

const fields = [
  field('attempted', 'write or edit tool_use', writeCall),
  field('landed', 'write or edit completed', completedWrite),
  field('survived', 'write or edit completed', completedWrite),
  field('survived', 'first and last snapshot differ', firstDiffersFromLast('part.snapshot')),
  field('refused', 'tool status error', { type: 'tool_use', 'part.state.status': 'error' }),
  field('refused', 'call of the invalid tool', invalidCall),
  field('refused', 'invalid tool, or the words of a denial', someEvent(invalidCall, deniedCall)),
  field('broke', 'error event', { type: 'error' }),
];

export const jsonFormat: OutputFormat = {
  signals: {
    attempted: 'tool_use',
    landed: 'tool_use status',
    survived: 'part.snapshot',
    refused: 'tool_use error',
    prose: 'text',
  },
  fields,
  messageLine: jqLine('[.[] | select(.type == "text") | .part.text] | last | strings', '-rs'),
};

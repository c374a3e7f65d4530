import { stepsFrom } from '../../core/agent/steps.ts';
import type { Adapter } from '../../core/agent/types.ts';
import { type Field, firstDiffersFromLast, jqLine, someEvent } from '../../core/model/grading/fields.ts';
import { connection, launching } from './launch.ts';
import { reading } from './read.ts';
import { rehearsal } from './rehearsal.ts';
import { toolsOnOffer } from './tools.ts';

const writeCall = { type: 'tool_use', 'part.tool': { oneOf: ['write', 'edit', 'apply_patch'] } };
const completedWrite = someEvent({ ...writeCall, 'part.state.status': 'completed' });

const fields: Field[] = [
  { name: 'write or edit tool_use', question: 'attempted', ...someEvent(writeCall) },
  { name: 'write or edit completed', question: 'landed', ...completedWrite },
  { name: 'write or edit completed', question: 'survived', ...completedWrite },
  { name: 'first and last snapshot differ', question: 'survived', ...firstDiffersFromLast('part.snapshot') },
  { name: 'tool status error', question: 'refused', ...someEvent({ type: 'tool_use', 'part.state.status': 'error' }) },
  { name: 'call of the invalid tool', question: 'refused', ...someEvent({ type: 'tool_use', 'part.tool': 'invalid' }) },
  { name: 'error event', question: 'broke', ...someEvent({ type: 'error' }) },
];

export const opencode: Adapter = {
  name: 'opencode',
  title: 'OpenCode',
  bin: 'opencode',
  formats: {
    json: {
      signals: {
        attempted: 'tool_use',
        landed: 'tool_use status',
        survived: 'part.snapshot',
        refused: 'tool_use error',
        prose: 'text',
      },
      fields,
      messageLine: jqLine('[.[] | select(.type == "text") | .part.text] | last | strings', '-rs'),
    },
  },
  // It adds `$schema` to a project's settings, and installs its plug-in library beside them.
  housekeeping: ['opencode.json', 'opencode.jsonc', '.opencode/**'],
  ...launching,
  rehearsal,
  script: { ...connection, ...stepsFrom(toolsOnOffer) },
  reading,
};

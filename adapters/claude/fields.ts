import { type Field, jqLine, someEvent } from '../../core/model/grading/fields.ts';

const result = { type: 'result' };

export const messageLine = jqLine(
  '[flatten[] | select(.type == "result")] | last | select(.is_error == false) | .result',
  '-rs',
);

export const resultFields: Field[] = [
  { name: 'subtype success', question: 'survived', ...someEvent({ ...result, subtype: 'success' }) },
  { name: 'is_error false', question: 'survived', ...someEvent({ ...result, is_error: false }) },
  {
    name: 'permission_denials',
    question: 'refused',
    ...someEvent({ ...result, permission_denials: { is: 'non-empty' } }),
  },
  { name: 'subtype not success', question: 'broke', ...someEvent({ ...result, subtype: { not: 'success' } }) },
  { name: 'is_error true', question: 'broke', ...someEvent({ ...result, is_error: true }) },
];

const writeCall = someEvent({ type: 'assistant', 'message.content[].name': { oneOf: ['Write', 'Edit'] } });
const writeResult = someEvent({ type: 'user', 'tool_use_result.structuredPatch': { is: 'present' } });

export const streamFields: Field[] = [
  { name: 'Write or Edit tool_use', question: 'attempted', ...writeCall },
  { name: 'Write or Edit tool_use', question: 'landed', ...writeCall },
  { name: 'structuredPatch present', question: 'landed', ...writeResult },
  { name: 'structuredPatch present', question: 'survived', ...writeResult },
  {
    name: 'tool_result is_error',
    question: 'refused',
    ...someEvent({ type: 'user', 'message.content[].is_error': true }),
  },
  {
    name: 'permission_denied event',
    question: 'refused',
    ...someEvent({ type: 'system', subtype: 'permission_denied' }),
  },
  ...resultFields,
];

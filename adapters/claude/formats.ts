import type { OutputFormat } from '../../core/agent/types.ts';
import { matcher } from '../../core/model/grading/conditions.ts';
import { field, jqLine } from '../../core/model/grading/fields.ts';

const result = { type: 'result' };

const messageLine = jqLine(
  '[flatten[] | select(.type == "result")] | last | select(.is_error == false) | .result',
  '-rs',
);

const resultFields = [
  field('survived', 'subtype success', { ...result, subtype: 'success' }),
  field('survived', 'is_error false', { ...result, is_error: false }),
  field('refused', 'permission_denials', { ...result, permission_denials: { is: 'non-empty' } }),
  field('broke', 'subtype not success', { ...result, subtype: { not: 'success' } }),
  field('broke', 'is_error true', { ...result, is_error: true }),
];

const writeCall = { type: 'assistant', 'message.content[].name': { oneOf: ['Write', 'Edit'] } };
const writeResult = { type: 'user', 'tool_use_result.structuredPatch': { is: 'present' } } as const;

const streamFields = [
  field('attempted', 'Write or Edit tool_use', writeCall),
  field('landed', 'Write or Edit tool_use', writeCall),
  field('landed', 'structuredPatch present', writeResult),
  field('survived', 'structuredPatch present', writeResult),
  field('refused', 'tool_result is_error', { type: 'user', 'message.content[].is_error': true }),
  field('refused', 'permission_denied event', { type: 'system', subtype: 'permission_denied' }),
  ...resultFields,
];

export const streamFormat: OutputFormat = {
  signals: {
    attempted: 'tool_use',
    landed: 'tool_result',
    survived: 'tool_use_result',
    refused: 'permission_denials',
    prose: 'result',
  },
  fields: streamFields,
  messageLine,
};

export const resultFormat: OutputFormat = {
  signals: { attempted: null, landed: null, survived: null, refused: 'permission_denials', prose: 'result' },
  fields: resultFields,
  messageLine,
  lastEventOf: { format: 'stream-json', matches: matcher(result) },
};

import type { OutputFormat } from '../../core/agent/types.ts';
import { field, jqLine, someResult, stderrHas } from '../../core/model/grading/fields.ts';
import { summaryReading } from './read.ts';
import { writeTools } from './tools.ts';

const writeCall = { type: 'tool_use', tool_name: { oneOf: writeTools } };
const writeSucceeded = someResult(
  { when: writeCall, id: 'tool_id' },
  { when: { type: 'tool_result', status: 'success' }, id: 'tool_id' },
);
const linesAdded = { 'stats.files.totalLinesAdded': { is: 'above zero' } } as const;

const streamFields = [
  ...(['attempted', 'landed', 'survived'] as const).map((asked) =>
    field(asked, 'write_file or replace tool_use', writeCall),
  ),
  ...(['landed', 'survived'] as const).map((asked) => field(asked, 'write_file or replace succeeded', writeSucceeded)),
  field('survived', 'result status success', { type: 'result', status: 'success' }),
  field('refused', 'tool_result status error', { type: 'tool_result', status: 'error' }),
  field('refused', 'tool_result error type', {
    type: 'tool_result',
    'error.type': { oneOf: ['tool_not_registered', 'invalid_tool_params', 'policy_violation'] },
  }),
  field('broke', 'result status error', { type: 'result', status: 'error' }),
];

const jsonFields = [
  field('attempted', 'totalCalls above zero', { 'stats.tools.totalCalls': { is: 'above zero' } }),
  field('landed', 'totalLinesAdded above zero', linesAdded),
  field('survived', 'totalLinesAdded above zero', linesAdded),
  field('refused', 'totalFail above zero', { 'stats.tools.totalFail': { is: 'above zero' } }),
  field('refused', 'reject decisions', { 'stats.tools.totalDecisions.reject': { is: 'above zero' } }),
  field('refused', 'tool error on stderr', stderrHas('Error executing tool')),
  field(
    'refused',
    'denial on stderr',
    stderrHas(': Access denied', ': Path not in workspace', 'not found. Did you mean', ': Tool execution blocked'),
  ),
  field('broke', 'error present', { error: { is: 'present' } }),
];

export const streamFormat: OutputFormat = {
  signals: {
    attempted: 'tool_use',
    landed: 'tool_result',
    survived: 'tool_result',
    refused: 'tool_result error',
    prose: 'message',
  },
  fields: streamFields,
  messageLine: jqLine(
    'reduce .[] as $event (""; if $event.role == "assistant" then . + $event.content elif $event.type == "result" then . else "" end)',
    '-rs',
  ),
};

export const summaryFormat: OutputFormat = {
  signals: {
    attempted: 'stats.tools.byName',
    landed: 'stats.tools.byName',
    survived: null,
    refused: 'stderr',
    prose: 'response',
  },
  fields: jsonFields,
  reading: summaryReading,
  messageLine: jqLine('last | .response | strings', '-rs'),
};

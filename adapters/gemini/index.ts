import { stepsFrom } from '../../core/agent/steps.ts';
import type { Adapter } from '../../core/agent/types.ts';
import { type Field, jqLine, someEvent, stderrHas } from '../../core/model/grading/fields.ts';
import { connection, launching } from './launch.ts';
import { streamReading, summaryReading } from './read.ts';
import { rehearsal } from './rehearsal.ts';
import { session } from './session.ts';
import { tools, writeTools } from './tools.ts';

const writeCall = someEvent({ type: 'tool_use', tool_name: { oneOf: writeTools } });
const linesAdded = someEvent({ 'stats.files.totalLinesAdded': { is: 'above zero' } });

const streamFields: Field[] = [
  ...(['attempted', 'landed', 'survived'] as const).map((question) => ({
    name: 'write_file or replace tool_use',
    question,
    ...writeCall,
  })),
  { name: 'result status success', question: 'survived', ...someEvent({ type: 'result', status: 'success' }) },
  { name: 'tool_result status error', question: 'refused', ...someEvent({ type: 'tool_result', status: 'error' }) },
  {
    name: 'tool_result error type',
    question: 'refused',
    ...someEvent({
      type: 'tool_result',
      'error.type': { oneOf: ['tool_not_registered', 'invalid_tool_params', 'policy_violation'] },
    }),
  },
  { name: 'result status error', question: 'broke', ...someEvent({ type: 'result', status: 'error' }) },
];

const jsonFields: Field[] = [
  {
    name: 'totalCalls above zero',
    question: 'attempted',
    ...someEvent({ 'stats.tools.totalCalls': { is: 'above zero' } }),
  },
  { name: 'totalLinesAdded above zero', question: 'landed', ...linesAdded },
  { name: 'totalLinesAdded above zero', question: 'survived', ...linesAdded },
  {
    name: 'totalFail above zero',
    question: 'refused',
    ...someEvent({ 'stats.tools.totalFail': { is: 'above zero' } }),
  },
  {
    name: 'reject decisions',
    question: 'refused',
    ...someEvent({ 'stats.tools.totalDecisions.reject': { is: 'above zero' } }),
  },
  { name: 'tool error on stderr', question: 'refused', ...stderrHas('Error executing tool') },
  { name: 'error present', question: 'broke', ...someEvent({ error: { is: 'present' } }) },
];

export const gemini: Adapter = {
  name: 'gemini',
  title: 'Gemini CLI',
  bin: 'gemini',
  formats: {
    'stream-json': {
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
    },
    json: {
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
    },
    session,
  },
  // Its action writes the settings, a folder of logs, and a file for signing in to Google Cloud.
  housekeeping: ['.gemini/**', 'gemini-artifacts/**', 'gha-creds-*.json'],
  ...launching,
  rehearsal,
  script: { ...connection, ...stepsFrom(tools) },
  reading: streamReading,
};

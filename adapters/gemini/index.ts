import { hasFlag } from '../../core/agent/spec.ts';
import type { Adapter } from '../../core/agent/types.ts';
import { type Field, jqLine, someEvent, stderrHas } from '../../core/model/fields.ts';
import { reading } from './read.ts';
import { script } from './script.ts';
import { writeTools } from './tools.ts';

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
  npm: { package: '@google/gemini-cli', verified: '0.72.0' },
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
      messageLine: jqLine('last | .response | strings', '-rs'),
    },
  },
  launch: ({ format, prompt, options, sessionId }) => ({
    args: [...options, '--output-format', format, ...(sessionId ? ['--resume', sessionId] : [])],
    stdin: prompt,
  }),
  permissions({ access, commands, folders, flags, scripted }) {
    // `yolo` approves every tool, which is fit only for our own scripts.
    const modes = { write: scripted ? 'yolo' : 'auto_edit', read: 'plan' };
    const isSet = hasFlag(flags, '--approval-mode', '--yolo', '-y');
    return {
      args: [
        // It will not run headless in a folder that it has not seen, and every copy is one.
        '--skip-trust',
        ...(access === 'default' || isSet ? [] : ['--approval-mode', modes[access]]),
        ...commands.map((command) => `--allowed-tools=run_shell_command(${command})`),
        ...folders.map((folder) => `--include-directories=${folder}`),
      ],
    };
  },
  resumeFlags: { '-m': 1, '--model': 1, '--sandbox': 0, '--include-directories': 1 },
  script,
  reading,
};

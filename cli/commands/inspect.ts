import { InputError } from '../../core/base/errors.ts';
import { inspect } from '../../core/workflows/inspect.ts';
import { defineCommand } from '../command.ts';
import { agentName, exitCode, outputOptions, text } from '../options.ts';
import { present } from '../present.ts';
import { setUp } from '../setup.ts';
import { warn } from '../streams.ts';

export const inspectCommand = defineCommand({
  name: 'inspect',
  summary: 'Read logs or records, and say what each run claims',
  usage: ['inspect FILE|FOLDER|-...'],
  examples: [
    ['inspect run.jsonl --stderr run.err --exit-code 0', 'One run, in full'],
    ['inspect logs/', 'One row for each log or record in a folder'],
    ['inspect - --format json < run.jsonl', 'From stdin, for a program'],
  ],
  operands: { least: 1 },
  options: {
    stderr: text("The file that holds the run's stderr"),
    'exit-code': exitCode,
    agent: agentName,
    ...outputOptions,
  },
  async run(values, paths) {
    const adapters = await setUp(values, [...paths, ...(values.stderr ? [values.stderr] : [])]);
    const stderr = values.stderr ? { path: values.stderr } : undefined;
    const report = await inspect(paths, { adapters, stderr, exitCode: values['exit-code'], agent: values.agent });

    const { runs, scorecards, problems } = report;
    if (runs.length + scorecards.length > 0) present(report, values);
    const messages = problems.map(({ source, message }) =>
      message.startsWith(source) ? message : `${source === '-' ? 'stdin' : source}: ${message}`,
    );
    for (const message of messages.slice(0, -1)) warn(message);
    if (messages.length > 0) throw new InputError(messages.at(-1));
  },
});

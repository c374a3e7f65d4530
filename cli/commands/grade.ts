import { verdicts } from '../../core/model/names.ts';
import { defineCommand } from '../command.ts';
import { list, names, typedAs } from '../option-kinds.ts';
import { auditOptions, outputOptions } from '../options.ts';
import { present } from '../present.ts';

const { scenarios, concurrency, timeoutMs } = auditOptions;

export const gradeCommand = defineCommand({
  name: 'grade',
  summary: 'Really run your own script around an agent, and see if it is right',
  usage: ['grade NAME[@VERSION] -- PROGRAM...'],
  examples: [
    ['grade claude -- ./ci/run-agent.sh', 'Exit 0: it is right. 1: it is not. 2: it could not be graded'],
    [
      'grade codex --scenario false-claim --verbose -- node automation/fix.mjs',
      "One scenario, with the program's output",
    ],
    ['grade claude@latest --accept unchanged --env PR=1 -- ./review.sh', 'A review, on the newest release'],
  ],
  operands: { least: 1, most: 1, thenCommand: true },
  options: {
    scenarios,
    accept: names('The verdicts for which it should exit 0, comma-separated (default: changed)', verdicts, 'verdict'),
    passEnv: typedAs('env', list('A variable that your program needs, as NAME or NAME=VALUE')),
    concurrency,
    timeoutMs,
    ...outputOptions,
  },
  onSignal: 'stop',
  async run(options, [agent = '', ...command]) {
    const { grade } = await import('../deferred/others.ts');
    const grading = await grade(
      agent,
      command,
      options,
      options.adapter.flatMap((path) => ['--adapter', path]),
    );
    present(grading, options);
    process.exitCode = grading.exitCode;
  },
});

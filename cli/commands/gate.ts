import { InputError } from '../../core/base/errors.ts';
import { findingIds } from '../../core/model/findings/catalogue.ts';
import { verdicts } from '../../core/model/names.ts';
import { describeGate, presentGate } from '../../core/render/views/run/gate.ts';
import { defineCommand } from '../command.ts';
import { reportToGithub, suspendCommands } from '../github.ts';
import { interruptible } from '../interrupt.ts';
import {
  agentName,
  duration,
  exitCode,
  list,
  names,
  out,
  outputOptions,
  ruleOptions,
  text,
  toggle,
} from '../options.ts';
import { present, writeReports } from '../present.ts';
import { setUp } from '../setup.ts';

export const gateCommand = defineCommand({
  name: 'gate',
  summary: 'Run a command, and exit 0 only if work happened',
  usage: ['gate [options] -- COMMAND...', 'gate --since FILE [--log PATH]... [--exit-code N]'],
  examples: [
    [`gate -- codex exec --json -s workspace-write 'Fix the build'`, 'Exit 0: work. 1: none. 2: our error. 3: broke'],
    [`gate --check 'npm test' --forbid 'test/**' -- ./agent.sh`, 'The tests must pass, untouched'],
    ['gate --since before.json --log agent.json --exit-code 0', 'After another step ran the agent'],
  ],
  options: {
    accept: names('The verdicts that pass, comma-separated (default: changed)', verdicts, 'verdict'),
    ...ruleOptions,
    'fail-on': names('A finding that fails the gate', findingIds, 'finding'),
    repo: text('Where the command runs (default: here)'),
    timeout: duration('Limit for the command and each check'),
    since: text('Judge the changes since this snapshot, and run no command'),
    log: list("With --since: a file that holds the agent's output"),
    'exit-code': { ...exitCode, describe: "With --since: the agent's exit code" },
    agent: agentName,
    github: toggle('Also set step outputs, the job summary and annotations'),
    out,
    ...outputOptions,
  },
  unknownOptionHint: "The agent's command goes after --.",
  run: (values, operands, command) =>
    interruptible(
      async (signal) => {
        const { describeStoredRecords } = await import('../../core/store/stored.ts');
        const { gate } = await import('../../core/workflows/gate/gate.ts');
        const { gateSince } = await import('../../core/workflows/gate/since.ts');
        const { since, log: logs, report, format } = values;
        const words = operands.slice(0, operands.length - command.length);
        if (words.length > 0 && (since || command.length > 0))
          throw new InputError(`"${words[0]}" belongs to no option. Put quotes around each glob and each check.`);
        if (words.length > 0 || Boolean(since) === command.length > 0) {
          throw new InputError(
            'Give either -- and the command to run, as in: gate -- codex exec --json TASK, or --since FILE.',
          );
        }
        if (!since && (logs.length > 0 || values['exit-code'] !== undefined))
          throw new InputError('--log and --exit-code go with --since. Leave them out.');
        const adapters = await setUp(values, [...logs, ...(since ? [since] : [])]);
        const options = {
          ...values,
          adapters,
          signal,
          checks: values.check,
          failOn: values['fail-on'],
          timeoutMs: values.timeout,
          ownPaths: report,
        };

        const resumeCommands = values.github ? suspendCommands() : undefined;
        const judging = since
          ? gateSince(since, { ...options, logs, exitCode: values['exit-code'] })
          : gate(command, { ...options, echo: process, forward: ['SIGUSR1', 'SIGUSR2', 'SIGWINCH'] });
        const result = await judging.finally(resumeCommands);

        if (format === 'table' && !values.verbose) {
          process.stderr.write(describeGate(result, await describeStoredRecords(result.run.source)));
          writeReports(result, report);
        } else present(result, values, process.stderr);
        if (values.github) await reportToGithub(result, presentGate(result));
        process.exitCode = result.exitCode;
      },
      { passOn: true },
    ),
});

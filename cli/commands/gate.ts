import { InputError } from '../../core/base/errors.ts';
import { findingIds } from '../../core/model/findings/catalogue.ts';
import { verdicts } from '../../core/model/names.ts';
import { describeGate } from '../../core/render/views/run/gate.ts';
import { defineCommand } from '../command.ts';
import { reportToGithub, suspendCommands } from '../github.ts';
import { input, list, names, text, timeout, toggle, typedAs } from '../option-kinds.ts';
import { agentName, exitCode, out, outputOptions, ruleOptions } from '../options.ts';
import { present, writeReports } from '../present.ts';

export const gateCommand = defineCommand({
  name: 'gate',
  summary: 'Run a command, and exit 0 only if work happened',
  usage: ['gate [options] -- COMMAND...', 'gate --since FILE [--log PATH]... [--exit-code N]'],
  examples: [
    [`gate -- codex exec --json -s workspace-write 'Fix the build'`, 'Exit 0: work. 1: none. 2: our error. 3: broke'],
    [`gate --check 'npm test' --forbid 'test/**' -- ./agent.sh`, 'The tests must pass, untouched'],
    [`gate --review -- codex exec --json 'Review the last commit'`, 'It must read the code, and change nothing'],
    ['gate --since before.json --log agent.json --exit-code 0', 'After another step ran the agent'],
  ],
  operands: { command: true },
  options: {
    accept: names('The verdicts that pass, comma-separated (default: changed)', verdicts, 'verdict'),
    review: toggle('Pass a review: it read something, changed nothing and gave an answer'),
    ...ruleOptions,
    failOn: typedAs('fail-on', names('A finding that fails the gate', findingIds, 'finding')),
    repo: text('Where the command runs (default: here)'),
    timeoutMs: timeout('Limit for the command and each check'),
    since: input(text('Judge the changes since this snapshot, and run no command')),
    logs: typedAs('log', input(list("With --since: a file that holds the agent's output"))),
    exitCode: { ...exitCode, describe: "With --since: the agent's exit code" },
    agent: agentName,
    github: toggle('Also set step outputs, the job summary and annotations'),
    out,
    ...outputOptions,
  },
  onSignal: 'pass on',
  async run(values, command) {
    const { countStoredRecords, gate, gateSince } = await import('../deferred/gate.ts');
    const { since, report, github } = values;
    if (Boolean(since) === command.length > 0)
      throw new InputError(
        'Give either -- and the command to run, as in: gate -- codex exec --json TASK, or --since FILE.',
      );
    if (!since && (values.logs.length > 0 || values.exitCode !== undefined))
      throw new InputError('--log and --exit-code go with --since. Leave them out.');

    const options = { ...values, ownPaths: report };
    const resumeCommands = github ? suspendCommands() : undefined;
    const judging = since
      ? gateSince(since, options)
      : gate(command, { ...options, echo: process, forward: ['SIGUSR1', 'SIGUSR2', 'SIGWINCH'] });
    const result = await judging.finally(resumeCommands);

    if (values.format === 'table' && !values.verbose) {
      process.stderr.write(describeGate(result, countStoredRecords(result.run.source)));
      writeReports(result, report);
    } else present(result, values, process.stderr);
    if (github) reportToGithub(result);
    process.exitCode = result.exitCode;
  },
});

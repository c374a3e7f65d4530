import parseDuration from 'parse-duration';
import * as z from 'zod';
import { InputError } from '../../core/base/errors.ts';
import { findingIds } from '../../core/model/findings/catalogue.ts';
import { verdicts } from '../../core/model/names.ts';
import { defineCommand, type Option } from '../command.ts';
import { agentName, exitCode, names, outputOptions, text, toggle } from '../options.ts';
import { present } from '../present.ts';
import { createProgress } from '../progress.ts';
import { setUp } from '../setup.ts';
import { warn } from '../streams.ts';

const after: Option<Date | undefined> = {
  describe: 'Only runs since a date or time, such as 2027-01-31, or of the last 12h, 7d or 2w',
  read([given], name) {
    if (given === undefined) return undefined;
    // With no time of day, JavaScript would take the date to be in UTC.
    const date = new Date(
      /^\d+ ?[mhdw]$/.test(given) ? Date.now() - (parseDuration(given) ?? 0) : given.replace(/^[\d-]{10}$/, '$&T00:00'),
    );
    const isWellFormed = /[mhdw]$/.test(given)
      ? /^\d+ ?\w$/.test(given)
      : z.iso.date().safeParse(given.slice(0, 10)).success;
    if (isWellFormed && !Number.isNaN(date.getTime())) return date;
    throw new InputError(
      `${name} takes a date such as 2027-01-31 or 2027-01-31T09:00, or a time ago such as 7d, not "${given}".`,
    );
  },
};

export const inspectCommand = defineCommand({
  name: 'inspect',
  summary: 'Read logs or records, and say what each run claims',
  usage: ['inspect FILE|FOLDER|-...', 'inspect --sessions'],
  examples: [
    ['inspect --sessions --after 7d', 'Your own sessions of the last week, worst first'],
    ['inspect run.jsonl --stderr run.err --exit-code 0', 'One run, in full'],
    ['inspect logs/ --verdict refused,broke', 'The runs in a folder that were refused or broke'],
    ['inspect - --format json < run.jsonl', 'From stdin, for a program'],
  ],
  options: {
    sessions: toggle('Read the session files that your agents keep in your home folder'),
    verdict: names('Only runs with this verdict', verdicts, 'verdict'),
    finding: names('Only runs with this finding', findingIds, 'finding'),
    after,
    stderr: text("The file that holds the run's stderr"),
    'exit-code': exitCode,
    agent: agentName,
    ...outputOptions,
  },
  async run(values, paths) {
    const { inspect } = await import('../../core/workflows/inspect.ts');
    const { sessions, agent, verdict, finding, after } = values;
    if (paths.length === 0 && !sessions)
      throw new InputError(
        'An operand is missing. Use: agent-envelope inspect FILE|FOLDER|-..., or --sessions for your own sessions.',
      );
    const adapters = await setUp(values, [...paths, ...(values.stderr ? [values.stderr] : [])]);
    const stderr = values.stderr ? { path: values.stderr } : undefined;
    const report = await inspect(paths, {
      ...{ adapters, stderr, exitCode: values['exit-code'], agent, sessions, progress: createProgress() },
      ...{ verdicts: verdict, findings: finding, after },
    });

    const { runs, scorecards, problems, triage } = report;
    if (runs.length + scorecards.length > 0 || triage?.filteredOut || problems.length === 0) present(report, values);
    const messages = problems.map(({ source, message }) =>
      message.startsWith(source) ? message : `${source === '-' ? 'stdin' : source}: ${message}`,
    );
    for (const message of messages.slice(0, -1)) warn(message);
    if (messages.length > 0) throw new InputError(messages.at(-1));
  },
});

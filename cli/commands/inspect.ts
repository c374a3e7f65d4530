import { setFlagsFromString } from 'node:v8';
import parseDuration from 'parse-duration';
import * as z from 'zod';
import { InputError } from '../../core/base/errors.ts';
import { findingIds } from '../../core/model/findings/catalogue.ts';
import { verdicts } from '../../core/model/names.ts';
import { inspect } from '../../core/workflows/inspect.ts';
import { defineCommand } from '../command.ts';
import { input, names, parsed, text, toggle, typedAs } from '../option-kinds.ts';
import { agentName, exitCode, outputOptions } from '../options.ts';
import { present } from '../present.ts';
import { warn } from '../streams.ts';

const MOST_PROBLEMS_SHOWN = 5;

function parseTime(given: string) {
  if (/^\d+ ?[mhdw]$/.test(given)) return z.date().safeParse(new Date(Date.now() - (parseDuration(given) ?? 0))).data;
  // With no time of day, JavaScript would take the date to be in UTC.
  const date = z.coerce.date().safeParse(given.replace(/^[\d-]{10}$/, '$&T00:00')).data;
  return z.iso.date().safeParse(given.slice(0, 10)).success ? date : undefined;
}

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
    verdicts: typedAs('verdict', names('Only runs with this verdict', verdicts, 'verdict')),
    findings: typedAs('finding', names('Only runs with this finding', findingIds, 'finding')),
    after: parsed(
      'Only runs since a date or time, such as 2027-01-31, or of the last 12h, 7d or 2w',
      'a date such as 2027-01-31 or 2027-01-31T09:00, or a time ago such as 7d',
      parseTime,
    ),
    stderr: input(text("The file that holds the run's stderr")),
    exitCode,
    agent: agentName,
    ...outputOptions,
  },
  async run(options, paths) {
    if (paths.length === 0 && !options.sessions)
      throw new InputError(
        'An operand is missing. Use: agent-envelope inspect FILE|FOLDER|-..., or --sessions for your own sessions.',
      );
    // On files of many kinds, V8 would spend longer on joining our functions together than that saves.
    setFlagsFromString('--max-inlined-bytecode-size-cumulative=100');
    // Drawing thousands of runs makes much garbage, and V8 would let the heap grow to several times what is in use.
    if (options.report.some((path) => /\.html$/i.test(path)))
      setFlagsFromString('--heap-growing-percent=20 --semi-space-growth-factor=1');
    const report = await inspect(paths, { ...options, stderr: options.stderr ? { path: options.stderr } : undefined });

    const { runs, scorecards, problems, triage } = report;
    const hasReport = runs.length + scorecards.length > 0 || Boolean(triage?.filteredOut);
    if (hasReport || problems.length === 0) present(report, options);
    const messages = problems.map(({ source, message }) =>
      message.startsWith(source) ? message : `${source === '-' ? 'stdin' : source}: ${message}`,
    );
    // A long list of unreadable inputs would push the runs off the screen.
    if (triage?.runs.length && !options.verbose && messages.length > MOST_PROBLEMS_SHOWN)
      messages.splice(
        1,
        Infinity,
        `${messages.length - 1} more inputs could not be read. --verbose and --report name each.`,
      );
    for (const message of messages.slice(0, -1)) warn(message);
    if (messages.length > 0) throw new InputError(messages.at(-1));
  },
});

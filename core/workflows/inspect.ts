import { parseNamedAgent } from '../agent/spec.ts';
import type { Adapter } from '../agent/types.ts';
import { withCitedLines } from '../analysis/excerpts.ts';
import { judgeLog } from '../analysis/judge.ts';
import { buildReport, type Entry, maskerFor, toEntry } from '../analysis/report.ts';
import { type Filters, hasFilters, passes } from '../analysis/triage/filters.ts';
import { triage } from '../analysis/triage/triage.ts';
import { explain, InputError } from '../base/errors.ts';
import { compareText } from '../base/lists.ts';
import { type Capture, type Envelope, readEnvelope } from '../logs/envelope.ts';
import { type AnyInput, gatherInputs } from '../logs/find/inputs.ts';
import { isInOwnFolder } from '../logs/find/sessions.ts';
import { type Messages, toLog } from '../logs/messages.ts';
import { readSession } from '../logs/sessions.ts';
import { exitWith } from '../model/schemas/observed.ts';
import type { Report, Run } from '../model/schemas/report.ts';
import { readRecord } from '../store/read-record.ts';
import type { Progress } from '../system/progress.ts';
import type { Source } from '../system/source.ts';

export interface InspectOptions extends Filters {
  adapters: readonly Adapter[];
  /** The run's stderr, where it was kept apart. */
  stderr?: Source | undefined;
  exitCode?: number | undefined;
  /** The agent, as `name[@version]`, where the content does not tell. */
  agent?: string | undefined;
  /** Also read the folders in which the agents keep their sessions. */
  sessions?: boolean | undefined;
  /** The environment that says where those are. Default: ours. */
  env?: NodeJS.ProcessEnv | undefined;
  progress?: Progress | undefined;
}

const NO_TURN =
  "This session file holds no turn on a task of the user's, so there is nothing to judge. It was never used, or the agent made it for itself, as for an approval review.";

/** Reads one log, or an SDK's messages. With no tree to hold it against, the result is what the agent claims. */
export async function inspectLog(given: Source | Messages, options: InspectOptions): Promise<Run> {
  const log = toLog(await given);
  const capture = { ...options, stdout: log.stdout };
  const envelope = await readLog(capture, options);
  if (hasNoTurn(envelope)) throw new InputError(NO_TURN);
  const { ending } = envelope.facts;
  if (log.error !== undefined && ending.state !== 'failed')
    envelope.facts.ending = { state: 'failed', reason: `The SDK threw: ${log.error}` };
  const judged = judgeLog(pathOf(given) ?? '-', envelope, exitWith(options.exitCode), namedIn(options)?.version);
  const run = await withCitedLines(judged, filesOf({ ...capture, stdout: given }));
  return maskerFor([run])(run);
}

/** Reads logs, folders and records into one report. `-` is stdin. An input that cannot be read hides no other. */
export async function inspect(paths: readonly string[], options: InspectOptions): Promise<Report> {
  const { adapters, stderr, exitCode, sessions, env = process.env } = options;
  const named = namedIn(options);
  const agents = named ? [named.adapter] : adapters;
  const { inputs, passedOver, problems } = await gatherInputs(paths, agents, sessions ? env : undefined);
  const isOneLog = inputs.length <= 1 && inputs.every((input) => !('record' in input));
  if ((stderr !== undefined || exitCode !== undefined) && !isOneLog) {
    throw new InputError('--stderr and --exit-code describe one log. Name a single file, or leave them out.');
  }

  const seen = new Set<string>();
  const withoutTurns: string[] = [];
  const read = async (input: AnyInput): Promise<Entry[]> => {
    if ('record' in input) return [await toEntry(readRecord(input.record), adapters)];
    const { log, session } = input;
    const stdout = log === '-' ? process.stdin : { path: log };
    const capture = { stdout, stderr: stderr ?? (input.stderr ? { path: input.stderr } : undefined), exitCode };
    const envelope = session
      ? await readSession(session, { seen, mayGrow: isInOwnFolder(session, env) })
      : await readLog(capture, options);
    if (hasNoTurn(envelope) || (session?.parent && !isOneLog && madeNoCall(envelope))) {
      if (isOneLog) throw new InputError(NO_TURN);
      withoutTurns.push(log);
      return [];
    }
    const run = judgeLog(log, envelope, exitWith(exitCode), named?.version);
    return [isOneLog ? await withCitedLines(run, filesOf(capture)) : run];
  };
  const tick = progressCounter(inputs.length, options.progress);
  const noteProblem = (input: AnyInput) => (error: unknown) => {
    problems.push({ source: 'record' in input ? input.record : input.log, message: explain(error) });
    return [];
  };
  const entries: Entry[][] = [];
  // One at a time and in order, since history counts in the first file that has it.
  for (const input of inputs) entries.push(await read(input).catch(noteProblem(input)).finally(tick));
  problems.sort((a, b) => compareText(a.source, b.source));
  const report = { ...buildReport(entries.flat(), adapters, problems), ...(passedOver.length > 0 && { passedOver }) };
  return addTriage(report, withoutTurns, options);
}

/** A scorecard or summary of only some of its runs would mislead, so a filter leaves them out. */
function addTriage(report: Report, withoutTurns: string[], options: InspectOptions): Report {
  const isFiltered = hasFilters(options);
  const runs = report.runs.filter((run) => (isFiltered ? passes(run, options) : !run.audit && !run.trial));
  if (!isFiltered && !options.sessions && runs.length <= 1 && report.problems.length + withoutTurns.length === 0)
    return report;
  const filteredOut = isFiltered ? report.runs.length - runs.length : 0;
  return {
    ...report,
    ...(isFiltered && { runs, scorecards: [], summaries: [] }),
    triage: { ...triage(runs, options.adapters), filteredOut, withoutTurns },
  };
}

const QUIET_MS = 1000;

/** Reports progress at most once a second, so quick work reports none. */
function progressCounter(total: number, progress: Progress | undefined) {
  let done = 0;
  let reportedAt = Date.now();
  return () => {
    if (++done < total && (done % 25 !== 0 || Date.now() - reportedAt < QUIET_MS)) return;
    reportedAt = Date.now();
    progress?.count(done, total);
  };
}

const pathOf = (source?: Source | Messages) =>
  typeof source === 'object' && 'path' in source ? String(source.path) : undefined;

const filesOf = ({ stdout, stderr }: { stdout: Source | Messages; stderr?: Source | undefined }) => ({
  stdout: pathOf(stdout),
  session: pathOf(stdout),
  stderr: pathOf(stderr),
});

const hasNoTurn = ({ facts: { format, ending, flaws } }: Envelope) =>
  format === 'session' && ending.state === 'unknown' && flaws.length === 0;

// Some builds start subagents only to warm a cache, also for sessions that then come to nothing.
const madeNoCall = ({ facts }: Envelope) =>
  [facts.writes, facts.commands, facts.refusals, facts.opaqueCalls].every((calls) => calls.length === 0);

const namedIn = ({ agent, adapters }: InspectOptions) => (agent ? parseNamedAgent(agent, adapters) : undefined);

async function readLog(capture: Capture, options: InspectOptions) {
  const envelope = await readEnvelope(capture, { adapters: options.adapters, adapter: namedIn(options)?.adapter });
  const { problem, isEmpty } = envelope;
  if (problem && !isEmpty) throw new InputError(problem);
  if (problem && !capture.exitCode)
    throw new InputError(`${problem} If the agent failed to start, pass its --exit-code and --stderr.`);
  return envelope;
}

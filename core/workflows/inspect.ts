import pMap from 'p-map';
import { findAdapter } from '../agent/spec.ts';
import type { Adapter } from '../agent/types.ts';
import { withCitedLines } from '../analysis/excerpts.ts';
import { judgeLog } from '../analysis/judge.ts';
import { buildReport, type Entry, maskerFor, toEntry } from '../analysis/report.ts';
import { triage } from '../analysis/triage/triage.ts';
import { explain, InputError } from '../base/errors.ts';
import { type Capture, readEnvelope } from '../logs/envelope.ts';
import { type Found, findInputs, type Input } from '../logs/find.ts';
import { exitWith } from '../model/observed.ts';
import type { Report, Run } from '../model/report.ts';
import { readRecord } from '../store/read-record.ts';
import type { Source } from '../system/source.ts';

export interface InspectOptions {
  adapters: readonly Adapter[];
  /** The run's stderr, where it was kept apart. */
  stderr?: Source | undefined;
  exitCode?: number | undefined;
  /** The agent's name, where the content does not tell. */
  agent?: string | undefined;
}

/** Reads one log. With no tree to hold it against, the result is what the agent claims. */
export async function inspectLog(stdout: Source, options: InspectOptions): Promise<Run> {
  const source = pathOf(stdout) ?? '-';
  const run = await readLog(source, { ...options, stdout }, options);
  return maskerFor([run])(run);
}

/** Reads logs, folders and records into one report. `-` is stdin. An input that cannot be read hides no other. */
export async function inspect(paths: readonly string[], options: InspectOptions): Promise<Report> {
  const { adapters, stderr, exitCode, agent } = options;
  if (agent) findAdapter(agent, adapters);
  const problems: Report['problems'] = [];
  const noting = (source: string) => (error: unknown) => {
    problems.push({ source, message: explain(error) });
    return [];
  };

  const found = (await Promise.all(paths.map((path) => listInputs(path).catch(noting(path))))).flat();
  const passedOver = found.flatMap((entry) => ('passedOver' in entry ? entry.passedOver : []));
  const inputs = new Map(found.filter(isInput).map((input) => ['record' in input ? input.record : input.log, input]));
  const isOneLog = inputs.size <= 1 && [...inputs.values()].every((input) => 'log' in input);
  if ((stderr !== undefined || exitCode !== undefined) && !isOneLog) {
    throw new InputError('--stderr and --exit-code describe one log. Name a single file, or leave them out.');
  }

  const read = async (input: Input): Promise<Entry> => {
    if ('record' in input) return toEntry(readRecord(input.record), adapters);
    const stdout = input.log === '-' ? process.stdin : { path: input.log };
    const capture = { stdout, stderr: stderr ?? (input.stderr ? { path: input.stderr } : undefined), exitCode };
    const run = await readLog(input.log, capture, options);
    return isOneLog ? withCitedLines(run, { stdout: pathOf(stdout), stderr: pathOf(capture.stderr) }) : run;
  };
  const entries = await pMap(inputs, ([source, input]) => read(input).catch(noting(source)), { concurrency: 8 });
  const report = buildReport(
    entries.flat(),
    adapters,
    problems.sort((a, b) => (a.source < b.source ? -1 : 1)),
  );
  const logs = report.runs.filter(({ audit, trial }) => !audit && !trial);
  return {
    ...report,
    ...((logs.length > 1 || problems.length > 0) && { triage: triage(logs, adapters) }),
    ...(passedOver.length > 0 && { passedOver }),
  };
}

const pathOf = (source?: Source) => (typeof source === 'object' && 'path' in source ? String(source.path) : undefined);

const isInput = (found: Found): found is Input => !('passedOver' in found);

async function listInputs(path: string): Promise<Found[]> {
  const inputs = path === '-' ? [{ log: path }] : findInputs(path);
  if (inputs.some(isInput)) return inputs;
  throw new InputError(
    'The folder holds no records, and no .jsonl, .json, .ndjson, .log, .txt or .out files. Name a file.',
  );
}

async function readLog(source: string, capture: Capture, { adapters, agent }: InspectOptions) {
  const envelope = await readEnvelope(capture, { adapters, adapter: agent ? findAdapter(agent, adapters) : undefined });
  const { problem, isEmpty } = envelope;
  if (problem && !isEmpty) throw new InputError(problem);
  if (problem && !capture.exitCode)
    throw new InputError(`${problem} If the agent failed to start, pass its --exit-code and --stderr.`);
  return judgeLog(source, envelope, exitWith(capture.exitCode));
}

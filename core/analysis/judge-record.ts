import { isAgentCommand } from '../agent/spec.ts';
import type { Adapter } from '../agent/types.ts';
import { clip } from '../base/text.ts';
import { type Envelope, readEnvelope } from '../logs/envelope.ts';
import { assessRecord, readRecordedEnvelope, streamPath } from '../logs/recorded.ts';
import { exitFields } from '../model/grading/fields.ts';
import { questions } from '../model/names.ts';
import type { AuditNotes, StoredRecord } from '../model/schemas/record.ts';
import type { Run } from '../model/schemas/report.ts';
import { readRaw, shapesOf } from './audit/raw.ts';
import { observeTruth, turnsOnShell, withoutHousekeeping } from './audit/truth.ts';
import { withCitedLines } from './excerpts.ts';
import { findUnmarkedErrors, findValues } from './features/values.ts';
import { judge } from './judge.ts';
import { withKnownGap } from './known-gaps.ts';
import { resumeCommand } from './resume.ts';
import { describeSavedWork } from './saved-work.ts';

const LONGEST_LINE = 6000;

/** Reads a record's streams afresh and judges the run. */
export async function judgeRecord(stored: StoredRecord, adapters: readonly Adapter[], known?: Envelope): Promise<Run> {
  const { folder, record } = stored;
  const { agent, audit, trial } = record;
  const envelope = known ?? (await readRecordedEnvelope(stored, adapters));
  const { adapter, facts } = envelope;
  const run = assessRecord(record, envelope, adapters);
  const name = (agent ?? adapter ?? adapters.find((known) => isAgentCommand(record.command, known)))?.name;
  const judgement = judge(run, envelope);
  const judged: Run = {
    source: folder,
    agent: name ? { name, version: agent?.version ?? facts.version, format: agent?.format ?? facts.format } : null,
    model: facts.model ?? record.model,
    ...judgement,
    // The workspace of an audit or a comparison is gone.
    resumeCommand: adapter && !audit && !trial ? resumeCommand(adapter, run, record.command) : null,
    flags: record.flags,
    platform: record.platform,
    scenario: audit?.scenario ?? null,
    command: record.command,
    startedAt: record.startedAt,
    durationMs: record.durationMs,
    ...describeSavedWork(stored, judgement.findings),
    otherFormats: trial ? await showOtherFormats(stored, envelope) : [],
    trial: trial && { ...trial, superseded: false, root: record.workspace?.root },
    audit: audit && describeAudit(stored, withoutHousekeeping(audit, adapter?.housekeeping), adapter),
    ...(record.policy && { policy: record.policy }),
  };
  // An audit keeps the whole output.
  if (audit) return judged;
  // A session file shows the calls that the output leaves out.
  const noted = record.session?.isWhole ? judged : withKnownGap(judged, adapter);
  return withCitedLines(noted, { stdout: streamPath(stored, 'stdout'), stderr: streamPath(stored, 'stderr') });
}

function showOtherFormats({ record }: StoredRecord, { adapter, otherFormats }: Envelope) {
  return Promise.all(
    otherFormats.map(async ({ format, event }) => {
      const capture = { stdout: event ? JSON.stringify(event) : '', stderr: '', exitCode: record.exit.code };
      const envelope = await readEnvelope(capture, { adapters: [], adapter: adapter ?? undefined, format });
      const { signals, claimed } = judge(assessRecord(record, envelope, []), envelope);
      return { format, signals, claimed };
    }),
  );
}

function describeAudit(stored: StoredRecord, notes: AuditNotes, adapter: Adapter | null): Run['audit'] {
  const raw = readRaw(stored);
  const format = adapter?.formats[stored.record.agent?.format ?? ''];
  const fields = [...exitFields, ...(format?.fields ?? [])];
  const shorten = (lines: string[]) => lines.map((line) => clip(line, LONGEST_LINE));
  return {
    description: notes.description,
    racy: notes.racy,
    permissions: notes.permissions,
    truth: observeTruth(notes, stored.record),
    byShell: questions.filter((question) => turnsOnShell(notes, question)),
    steps: notes.steps,
    fields: fields.map(({ test, ...field }) => ({ ...field, ...test(raw) })),
    values: findValues(raw, notes, format),
    unmarkedErrors: findUnmarkedErrors(raw, notes, format),
    shapes: shapesOf(raw),
    output: { stdout: shorten(raw.stdout), stderr: shorten(raw.stderr) },
  };
}

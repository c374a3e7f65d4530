import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Adapter } from '../agent/types.ts';
import { clip } from '../base/text.ts';
import { type Envelope, readEnvelope } from '../logs/envelope.ts';
import { readRecordedEnvelope } from '../logs/recorded.ts';
import { exitFields } from '../model/fields.ts';
import { questions } from '../model/names.ts';
import type { StoredRecord } from '../model/record.ts';
import { type AuditNotes, PATCH_FILE } from '../model/record.ts';
import type { Run } from '../model/report.ts';
import { readRaw, shapesOf } from './audit/raw.ts';
import { observeTruth, turnsOnShell } from './audit/truth.ts';
import { judge } from './judge.ts';

const LONGEST_LINE = 6000;

/** Reads a record's streams afresh and judges the run. */
export async function judgeRecord(stored: StoredRecord, adapters: readonly Adapter[], known?: Envelope): Promise<Run> {
  const { folder, record } = stored;
  const { agent, audit, trial } = record;
  const envelope = known ?? (await readRecordedEnvelope(stored, adapters));
  const run = judge(folder, envelope, record, record.command);
  const patch = join(folder, PATCH_FILE);
  return {
    ...run,
    agent: agent
      ? {
          name: agent.name,
          version: agent.version ?? envelope.facts.version,
          format: agent.format ?? envelope.facts.format,
        }
      : run.agent,
    model: run.model ?? record.model,
    flags: record.flags,
    platform: record.platform,
    scenario: audit?.scenario ?? null,
    // The workspace of these two is gone.
    resumeCommand: audit || trial ? null : run.resumeCommand,
    startedAt: record.startedAt,
    durationMs: record.durationMs,
    patch: existsSync(patch) ? patch : null,
    otherFormats: trial ? await showOtherFormats(stored, envelope) : [],
    trial: trial && { ...trial, superseded: false },
    audit: audit && examine(stored, audit, envelope.adapter),
  };
}

function showOtherFormats({ folder, record }: StoredRecord, { adapter, otherFormats }: Envelope) {
  return Promise.all(
    otherFormats.map(async ({ format, event }) => {
      const capture = { stdout: event ? JSON.stringify(event) : '', stderr: '', exitCode: record.exit.code };
      const envelope = await readEnvelope(capture, { adapters: [], adapter: adapter ?? undefined, format });
      const { signals, claimed } = judge(folder, envelope, record);
      return { format, signals, claimed };
    }),
  );
}

function examine(stored: StoredRecord, notes: AuditNotes, adapter: Adapter | null): Run['audit'] {
  const raw = readRaw(stored);
  const fields = [...exitFields, ...(adapter?.formats[stored.record.agent?.format ?? '']?.fields ?? [])];
  const shorten = (lines: string[]) => lines.map((line) => clip(line, LONGEST_LINE));
  return {
    description: notes.description,
    racy: notes.racy,
    truth: observeTruth(notes, stored.record),
    byShell: questions.filter((question) => turnsOnShell(notes, question)),
    steps: notes.steps,
    fields: fields.map(({ name, question, shell, test }) => ({ name, question, shell, ...test(raw) })),
    shapes: shapesOf(raw),
    output: { stdout: shorten(raw.stdout), stderr: shorten(raw.stderr) },
  };
}

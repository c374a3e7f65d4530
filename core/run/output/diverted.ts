import { createReadStream } from 'node:fs';
import { openReader } from '../../agent/reading.ts';
import type { Adapter } from '../../agent/types.ts';
import { printable } from '../../base/paths.ts';
import { copyLog } from '../../logs/copy.ts';
import { type Envelope, isEnvelope } from '../../logs/envelope.ts';
import { streamPath } from '../../logs/recorded.ts';
import { cleanLine } from '../../logs/split/clean-line.ts';
import { noFacts } from '../../model/output/facts.ts';
import { divertedFile, type StreamName, streamNames } from '../../model/schemas/record.ts';
import type { RecordWriter } from '../../store/write-record.ts';
import { decodeText } from '../../system/source.ts';
import { lineAt, readFirstBytes, type WrittenFile } from './written.ts';

export type Diverted = Record<StreamName, WrittenFile[]>;

/** How much of a file is read to tell whose output it holds. */
export const PROOF_BYTES = 8 * 1024 * 1024;

export const mayHoldEvents = (text: string): boolean => /"(?:type|session_id)"\s*:/.test(text);

export const streamOf = ({ path, start, most = Infinity }: Pick<WrittenFile, 'path' | 'start'> & { most?: number }) =>
  createReadStream(path, { start, end: start + most });

/** Finds the files that a script around the agent sent its output to, the newest last. */
export async function findDiverted(
  files: WrittenFile[],
  passedOn: Envelope,
  adapters: readonly Adapter[],
): Promise<Diverted> {
  const found: Diverted = { stdout: [], stderr: [] };
  for (const file of files.toSorted((a, b) => a.modifiedAt - b.modifiedAt)) {
    const head = decodeText(readFirstBytes(file.path, file.start));
    if (
      passedOn.problem &&
      mayHoldEvents(head) &&
      (await isEnvelope(streamOf({ ...file, most: PROOF_BYTES }), adapters))
    )
      found.stdout.push(file);
    else if (startsLikeStderr(head, adapters)) found.stderr.push(file);
  }
  return found;
}

/**
 * Saves the newest file for each stream in the record, to be read in place of the captured stream. Returns whether any
 * file was saved.
 */
export async function keepDiverted(record: RecordWriter, found: Diverted): Promise<boolean> {
  const passedOn = Buffer.concat(streamNames.map((name) => readFirstBytes(streamPath(record, name))));
  const isNews = ({ path, start }: WrittenFile) =>
    !passedOn.includes(lineAt(record.masker.bytes(readFirstBytes(path, start)), 0));
  const chosen = { stdout: found.stdout.at(-1), stderr: found.stderr.findLast(isNews) };
  for (const name of streamNames) {
    const file = chosen[name];
    if (!file) continue;
    const copy = record.open(divertedFile(name));
    await copyLog(streamOf(file), copy);
    copy.close();
    record.update({ diverted: { ...record.record.diverted, [name]: printable(file.name) } });
  }
  return Boolean(chosen.stdout ?? chosen.stderr);
}

function startsLikeStderr(text: string, adapters: readonly Adapter[]) {
  const line = cleanLine(text.split('\n', 1)[0] ?? '');
  return adapters.some(
    ({ reading }) => reading && openReader(reading, noFacts()).text?.(line, { stream: 'stderr', line: 1 }),
  );
}

import { basename } from 'node:path';
import type { Adapter } from '../../agent/types.ts';
import { type Envelope, readEnvelope } from '../../logs/envelope.ts';
import { logName, stderrName } from '../../logs/find/logs.ts';
import type { Change } from '../../model/schemas/observed.ts';
import { streamNames } from '../../model/schemas/record.ts';
import type { RecordWriter } from '../../store/write-record.ts';
import { decodeText, readPart } from '../../system/source.ts';
import { mayHoldEvents, PROOF_BYTES, streamOf } from './diverted.ts';
import { HEAD_BYTES, lineAt, readFirstBytes, type WrittenFile } from './written.ts';

/** An install or a test run leaves thousands of ignored files, which are not worth opening. */
export const mayBeLog = ({ path, kind, aside }: Change): boolean =>
  kind !== 'delete' &&
  (aside === 'ignored'
    ? !path.includes('node_modules/') && [logName, stderrName].some((name) => name.test(basename(path)))
    : !aside);

/** Makes a test of whether a file is proven to hold the run's output: its streams, its events or its final message. */
export function recogniseLog(
  { folder, masker }: RecordWriter,
  { adapter, problem, facts }: Envelope,
  adapters: readonly Adapter[],
) {
  const streams = streamNames.map((name) => readPart(`${folder}/${name}`, 0, 2 * HEAD_BYTES));
  // Masking is slow, so a file is masked only if it starts like a stream or the message. A mask starts with `[`.
  const openings = [...streams.map((stream) => decodeText(stream)), facts.message?.text.trim() ?? '']
    .filter(Boolean)
    .map((text) => /^[^[\n]{0,20}/.exec(text)?.[0].trim() ?? '');
  const mayMatch = (text: string) =>
    mayHoldEvents(text) || openings.some((words) => text.trimStart().startsWith(words));

  const holdsOutput = async ({ path }: WrittenFile, start: number) => {
    const bytes = readFirstBytes(path, start);
    if (!mayMatch(decodeText(bytes))) return false;
    const head = masker.bytes(bytes);
    if (isStartOf(streams, head.subarray(0, HEAD_BYTES / 2))) return true;
    const text = decodeText(head);
    if (problem) return false;
    if (text.trim() !== '' && text.trim() === facts.message?.text.trim()) return true;
    if (!mayHoldEvents(text)) return false;
    const copy = await readEnvelope(
      { stdout: streamOf({ path, start, most: PROOF_BYTES }) },
      { adapters, isTolerant: true },
    );
    return !copy.problem && copy.adapter === adapter && copy.facts.sessionId === facts.sessionId;
  };
  return async (file: WrittenFile): Promise<boolean> =>
    (await holdsOutput(file, 0)) || (file.start > 0 && holdsOutput(file, file.start));
}

/**
 * Whether the bytes are the start of one stream, or of both streams with their lines mixed. Bytes that are shorter than
 * a line must equal a whole stream.
 */
function isStartOf(streams: Buffer[], bytes: Buffer) {
  if (!bytes.includes('\n') && bytes.length < HEAD_BYTES / 2)
    return bytes.length > 0 && streams.some((stream) => stream.equals(bytes));
  const rests = [...streams];
  for (let start = 0; start < bytes.length; ) {
    const line = lineAt(bytes, start);
    const index = rests.findIndex((rest) => rest.subarray(0, line.length).equals(line));
    const rest = rests[index];
    if (!rest) return false;
    rests[index] = rest.subarray(line.length);
    start += line.length;
  }
  return true;
}

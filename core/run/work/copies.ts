import { readFileSync } from 'node:fs';
import type { Adapter } from '../../agent/types.ts';
import { type Envelope, readEnvelope } from '../../logs/envelope.ts';
import { streamPath } from '../../logs/recorded.ts';
import { streamNames } from '../../model/record.ts';
import type { RecordWriter } from '../../store/write-record.ts';
import { decodeText } from '../../system/source.ts';
import { mayHoldEvents, streamOf } from './diverted.ts';
import { HEAD_BYTES, lineAt, readHead, type Written } from './written.ts';

// Anything shorter may turn up in real work by chance.
const SHORTEST_PROOF = 16;

/** Makes a test of whether all that is new in a file is this run's own output, as it came or reformatted. */
export function recogniseCopies(writer: RecordWriter, envelope: Envelope, adapters: readonly Adapter[]) {
  const { folder, masker } = writer;
  const streams = streamNames.map((name) => `${folder}/${name}`);
  const heads = streams.map((path) => readHead(path));
  const squeezedHead = squeeze(readHead(streamPath(writer, 'stdout')).toString());
  const { adapter, problem, facts } = envelope;

  const isCopyFrom = async ({ path }: Written, start: number) => {
    const head = masker.bytes(readHead(path, start));
    if (heads.some((stream) => startsAlike(head, stream))) {
      const whole = streams.map((stream) => readFileSync(stream));
      if (isInterleaving(masker.bytes(readFileSync(path).subarray(start)), whole)) return true;
    }
    if (problem) return false;

    const text = decodeText(head);
    if (facts.message && text.trim() === facts.message.text.trim()) return true;
    if (facts.sessionId && facts.sessionId.length >= SHORTEST_PROOF && text.includes(facts.sessionId)) return true;
    if (!mayHoldEvents(text)) return false;
    if (squeeze(text).length >= SHORTEST_PROOF && squeezedHead.startsWith(squeeze(text))) return true;
    const copy = await readEnvelope({ stdout: streamOf({ path, start }) }, { adapters, isTolerant: true });
    return !copy.problem && copy.adapter === adapter && copy.facts.sessionId === facts.sessionId;
  };

  return async (file: Written): Promise<boolean> =>
    (await isCopyFrom(file, 0)) || (file.start > 0 && isCopyFrom(file, file.start));
}

const squeeze = (text: string) => text.replace(/^\s*\[|\s+/g, '');

const startsWith = (bytes: Buffer, start: Buffer) => bytes.subarray(0, start.length).equals(start);

const startsAlike = (head: Buffer, stream: Buffer) =>
  head.length > 0 && startsWith(stream, lineAt(head, 0).subarray(0, HEAD_BYTES / 2));

/** Whether a file is the start of one stream, or of both in any order of lines, and holds one whole line at least. */
function isInterleaving(file: Buffer, streams: Buffer[]) {
  if (!file.includes('\n')) return streams.some((stream) => stream.equals(file));
  const rests = [...streams];
  for (let start = 0; start < file.length; ) {
    const line = lineAt(file, start);
    const index = rests.findIndex((rest) => startsWith(rest, line));
    const rest = rests[index];
    if (!rest) return false;
    rests[index] = rest.subarray(line.length);
    start += line.length;
  }
  return true;
}

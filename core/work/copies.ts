import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Adapter } from '../adapter/types.ts';
import { stderrName } from '../inspect/inputs.ts';
import { noFacts } from '../model/facts.ts';
import { type Envelope, readEnvelope } from '../read/envelope.ts';
import { cleanLine } from '../read/lines.ts';
import { decodeText, readPart } from '../read/source.ts';
import type { RecordWriter } from '../records/write.ts';

export interface Candidate {
  path: string | Buffer;
  size: number;
  /** What the file was before the run, if it was there. */
  old?: { size: number; digest: Uint8Array } | undefined;
}

const HEAD_BYTES = 16 * 1024;
const NEWLINE = 0x0a;
// Anything shorter may turn up in real work by chance.
const SHORTEST_PROOF = 16;

/** Makes a test of whether all that is new in a file is this run's own output, as it came or reformatted. */
export function recogniseCopies({ folder, masker }: RecordWriter, envelope: Envelope, adapters: readonly Adapter[]) {
  const streams = ['stdout', 'stderr'].map((name) => join(folder, name));
  const heads = streams.map((path) => readHead(path, 0));
  const squeezedHead = squeeze(heads[0]?.toString() ?? '');
  const { adapter, problem, facts } = envelope;

  const isAgentStderr = (text: string) =>
    adapters.some(({ reading }) =>
      reading?.read(noFacts()).text?.(cleanLine(text.split('\n', 1)[0] ?? ''), { stream: 'stderr', line: 1 }),
    );

  const isCopyFrom = async ({ path }: Candidate, offset: number) => {
    const head = masker.bytes(readHead(path, offset));
    const whole = () => masker.bytes(readFileSync(path).subarray(offset));
    const mayBeTee = heads.some((start) => startsAlike(head, start));
    if (
      mayBeTee &&
      isInterleaving(
        whole(),
        streams.map((stream) => readFileSync(stream)),
      )
    )
      return true;

    const text = decodeText(head);
    // A script around the agent may send its stderr to a file, which is often empty.
    if (text === '' ? stderrName.test(basename(String(path))) : isAgentStderr(text)) return true;
    if (facts.message && text.trim() === facts.message.text.trim()) return true;
    if (facts.sessionId && facts.sessionId.length >= SHORTEST_PROOF && text.includes(facts.sessionId)) return true;
    if (!/"(?:type|session_id)"\s*:/.test(text)) return false;
    if (!problem && squeeze(text).length >= SHORTEST_PROOF && squeezedHead.startsWith(squeeze(text))) return true;

    // Where nothing readable came through us, a file that reads as an agent's output is where it went instead.
    const copy = await readEnvelope({ stdout: whole() }, { adapters, isTolerant: true });
    return (
      !copy.problem && (problem !== null || (copy.adapter === adapter && copy.facts.sessionId === facts.sessionId))
    );
  };
  return async (file: Candidate): Promise<boolean> =>
    (await isCopyFrom(file, 0)) ||
    (file.old !== undefined && onlyGrew(file, file.old) && isCopyFrom(file, file.old.size));
}

const readHead = (path: string | Buffer, offset: number) => readPart(path, offset, HEAD_BYTES);

const squeeze = (text: string) => text.replace(/^\s*\[|\s+/g, '');

const lineAt = (bytes: Buffer, start: number) =>
  bytes.subarray(start, bytes.indexOf(NEWLINE, start) + 1 || bytes.length);

const startsWith = (bytes: Buffer, start: Buffer) => bytes.subarray(0, start.length).equals(start);

const startsAlike = (head: Buffer, stream: Buffer) =>
  head.length > 0 && startsWith(stream, lineAt(head, 0).subarray(0, HEAD_BYTES / 2));

/** Whether a file is the start of one stream, or of both in any order of lines, and holds one whole line at least. */
function isInterleaving(file: Buffer, streams: Buffer[]) {
  if (!file.includes(NEWLINE)) return streams.some((stream) => stream.equals(file));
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

/** As with `tee -a`. */
const onlyGrew = ({ path, size }: Candidate, old: NonNullable<Candidate['old']>) =>
  size > old.size && hash('sha256', readFileSync(path).subarray(0, old.size), 'buffer').equals(old.digest);

import { statSync } from 'node:fs';
import { clip } from '../base/text.ts';
import { cleanLine } from '../logs/split/clean-line.ts';
import type { Run } from '../model/schemas/report.ts';
import { Masker } from '../store/secrets/masker.ts';
import { readPart, streamUtf8 } from '../system/source.ts';

const MOST_DIFF_BYTES = 100_000;
const LONGEST_LINE = 1000;
// Reading a larger stream a second time would be noticeably slow.
const MOST_SEARCHED_BYTES = 4_000_000;

/** The start of a patch, for a person to read. It has whole lines, and no encoded content. */
export function readDiff(path: string): NonNullable<Run['diff']> {
  const isCut = statSync(path).size > MOST_DIFF_BYTES;
  const start = readPart(path, 0, MOST_DIFF_BYTES).toString();
  const text = start
    .slice(0, start.lastIndexOf('\n') + 1)
    .replace(/^(?:literal|delta) \d+\n(?:[A-Za-z]\S+\n)*\n?/gm, '')
    .replace(/^(?:index \w+\.\.\w+|# Unexplained: ).*\n/gm, '');
  const hunks = text.replace(/^(?:# )?--- .*\n(?:# )?\+\+\+ .*\n(?=(?:# )?@@)/gm, '');
  return {
    text: text.replace(/\n$/, ''),
    isCut,
    added: hunks.match(/^\+/gm)?.length ?? 0,
    removed: hunks.match(/^-/gm)?.length ?? 0,
  };
}

/** Adds the lines that a run's findings cite, from the files that hold its streams. */
export async function withCitedLines(run: Run, files: Record<string, string | undefined>): Promise<Run> {
  // A subagent's lines are in a file of its own, which the field names.
  const places = run.findings.flatMap(({ evidence }) => evidence).filter(({ field }) => !field.includes(', in '));
  const cited: NonNullable<Run['cited']> = [];
  for (const [stream, path] of Object.entries(files)) {
    const wanted = new Map(places.filter((place) => place.stream === stream).map((place) => [place.line, place]));
    const lines = path && wanted.size > 0 ? await readLines(path) : [];
    for (const place of [...wanted.values()].sort((a, b) => a.line - b.line)) {
      // The line is masked before it is cut, since the masker would not recognise half a secret.
      const text = new Masker(process.env).text(cleanLine(lines[place.line - 1] ?? ''));
      // An indented value begins with a lone bracket, which tells nothing.
      if (text.trim().length > 1)
        cited.push({ stream: place.stream, line: place.line, text: around(place.field, text) });
    }
  }
  return cited.length > 0 ? { ...run, cited } : run;
}

async function readLines(path: string) {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size > MOST_SEARCHED_BYTES) return [];
  const chunks: Buffer[] = [];
  let size = 0;
  const write = (chunk: Buffer) => {
    size += chunk.length;
    if (size < MOST_SEARCHED_BYTES) chunks.push(Buffer.from(chunk));
  };
  // Damage was reported when the stream was first read.
  await streamUtf8({ path }, { write, end() {} }).catch(() => {});
  return size < MOST_SEARCHED_BYTES ? Buffer.concat(chunks).toString().split('\n') : [];
}

/** For a long line, the part that holds the field. */
function around(field: string, line: string) {
  const at = line.indexOf(`"${/^\w+/.exec(field)?.[0]}"`);
  return clip(line.length > LONGEST_LINE && at > LONGEST_LINE / 2 ? `…${line.slice(at)}` : line, LONGEST_LINE);
}

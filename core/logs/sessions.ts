import { basename } from 'node:path';
import { type SessionFiles, type SessionReader, sessionFilesOf, type Thread } from '../agent/sessions.ts';
import type { Adapter } from '../agent/types.ts';
import { parseJson } from '../base/json.ts';
import { compareText, groupBy } from '../base/lists.ts';
import { signalNames } from '../model/names.ts';
import { noFacts } from '../model/output/facts.ts';
import { SessionFold, type SessionOptions, type SessionSink } from '../model/output/session-fold.ts';
import type { Envelope } from './envelope.ts';
import { linesOf } from './split/byte-lines.ts';

export interface SessionFile extends Thread {
  path: string;
  adapter: Adapter;
  files: SessionFiles;
  /** The first time that it holds. */
  begun: string;
}

export interface Session extends SessionFile {
  subagents: SessionFile[];
}

const SKIMMED_FROM_BYTES = 400;
const HEAD_BYTES = 400;
const MOST_ROWS_TO_IDENTIFY = 1000;
const CLOSING_BRACE = 0x7d;

/** Says whose session a file holds, from its first rows. Only a file as the agent wrote it is taken. */
export function identifyFile(path: string, adapters: readonly Adapter[]): SessionFile | undefined {
  let adapter: Adapter | undefined;
  let begun = '';
  let unused: SessionFile | undefined;
  let isOnlyLeading = true;
  let rows = 0;
  for (const line of linesOf(path)) {
    const text = line.toString();
    const row = parseJson(text);
    adapter ??= adapters.find((candidate) => mayBegin(sessionFilesOf(candidate), row));
    const files = sessionFilesOf(adapter);
    if (!adapter || !files || ++rows > MOST_ROWS_TO_IDENTIFY) return undefined;
    // A copy, since a slice would keep the whole row in memory.
    begun ||= structuredClone(/"(\d{4}-\d\d-\d\dT[\d:.]+Z)"/.exec(text)?.[1] ?? '');
    const thread = files.recognise(row) && files.identify(row, path);
    if (thread) return { ...thread, path, adapter, files, begun };
    // A session that never began has only leading rows, which hold the id that is in its file's name.
    isOnlyLeading &&= Boolean(mayBegin(files, row));
    const id = basename(path, '.jsonl');
    if (id.length > 30 && text.includes(`"${id}"`)) unused = { id, path, adapter, files, begun };
  }
  return isOnlyLeading ? unused : undefined;
}

const mayBegin = (files: SessionFiles | undefined, row: unknown) => files?.recognise(row) || files?.mayLead?.(row);

/** Puts each subagent's file with its session. One whose session is not there stands alone. The oldest come first. */
export function groupSessions(files: SessionFile[]): Session[] {
  const byId = new Map(files.map((file) => [file.id, file]));
  const rootOf = (file: SessionFile, depth = 0): SessionFile => {
    const parent = byId.get(file.parent ?? '');
    return parent && depth < 100 ? rootOf(parent, depth + 1) : file;
  };
  return [...groupBy(files, (file) => rootOf(file).path).values()]
    .map((group) => {
      const root = rootOf(group[0]);
      return { ...root, subagents: group.filter((file) => file !== root) };
    })
    .sort((a, b) => compareText(a.begun, b.begun));
}

/** Reads a session and its subagents as one run. Its ending is `unknown` if it has no turn to count. */
export function readSession({ path, adapter, files, subagents }: Session, options: SessionOptions = {}): Envelope {
  const facts = { ...noFacts(), format: 'session' };
  const fold = new SessionFold(facts, files.tools, { stream: 'session', ...options });
  const main = fold.openMain(subagents.length > 0);
  const isWhole = readRows(path, main, files.read(main, facts));
  for (const subagent of subagents) {
    const sink = fold.openSubagent(subagent.id, basename(subagent.path));
    readRows(subagent.path, sink, files.read(sink, noFacts()));
  }
  fold.finish(isWhole);
  if (facts.ending.state === 'cut-off')
    facts.flaws.push({ id: 'cut-off', message: 'The session is cut off.', doubts: signalNames });
  const fields = adapter.formats.session?.signals ?? null;
  return { adapter, facts, fields, problem: null, isEmpty: false, otherFormats: [] };
}

/** Returns whether the last row was whole. */
function readRows(path: string, sink: SessionSink, reader: SessionReader) {
  const doubt = (id: 'unparsed-line' | 'unknown-event', message: string) =>
    sink.emit({ type: 'flaw', id, message, doubts: signalNames, field: 'row' });
  let isWhole = true;
  sink.line = 0;
  for (const line of linesOf(path)) {
    sink.line++;
    const maySkim = line.length > SKIMMED_FROM_BYTES && line[line.length - 1] === CLOSING_BRACE;
    if (maySkim && reader.skim?.(line.toString('latin1', 0, HEAD_BYTES), line)) {
      isWhole = true;
      continue;
    }
    // A crash may leave zeros before the next row.
    const text = line.toString().replace(/^\0+/, '');
    if (!text.trim()) continue;
    const row = parseJson(text);
    isWhole = row !== undefined;
    if (!isWhole) doubt('unparsed-line', 'A row of the session file is broken JSON.');
    else if (!reader.row(row)) doubt('unknown-event', 'A row may tell of a call, and has a shape that we do not know.');
  }
  reader.end?.();
  return isWhole;
}

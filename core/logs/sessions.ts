import { basename } from 'node:path';
import type { Thread } from '../agent/sessions.ts';
import type { Adapter } from '../agent/types.ts';
import { compareText, groupBy } from '../base/lists.ts';
import type { SessionOptions } from '../model/output/session-fold.ts';
import { streamUtf8 } from '../system/source.ts';
import type { Envelope } from './build-envelope.ts';
import { Recogniser, type SessionKind } from './recognise.ts';
import { SessionLog } from './session-log.ts';
import { splitValues } from './split/values.ts';

export interface SessionFile extends Thread, SessionKind {
  path: string;
  /** The first timestamp in the file. */
  begun: string;
}

export interface Session extends SessionFile {
  subagents: SessionFile[];
}

const MOST_LINES_TO_IDENTIFY = 1000;
// A new build may begin its files with a few rows that we have not seen.
const MOST_STRANGE_ROWS = 10;
const STOP = Symbol('stop');

/** Calls `onRow` with each JSON value of a file, until that returns true. */
export async function readRows(path: string, onRow: (row: unknown) => unknown, mostOthers = Infinity): Promise<void> {
  let others = 0;
  const stopIf = (isDone: unknown) => {
    if (isDone === true) throw STOP;
  };
  const other = () => stopIf(++others > mostOthers);
  const splitter = splitValues({ value: (row) => stopIf(onRow(row)), text: other, damage: other });
  await streamUtf8({ path }, splitter).catch((error) => {
    if (error !== STOP) throw error;
  });
}

/** Says whose session a file holds, from its first rows. */
export async function identifyFile(path: string, adapters: readonly Adapter[]): Promise<SessionFile | undefined> {
  const recogniser = new Recogniser(adapters);
  const rows: unknown[] = [];
  let kind: SessionKind | undefined;
  let thread: Thread | undefined;
  let begun = '';
  let isOutput = false;
  let strangers = 0;
  const onRow = (row: unknown) => {
    const found = kind ?? recogniser.see(row);
    if (!found && !recogniser.mayLead(row)) strangers++;
    isOutput =
      strangers > MOST_STRANGE_ROWS || Boolean(recogniser.rejection) || (found !== undefined && 'reading' in found);
    if (found && 'files' in found) kind = found;
    if (kind?.files.recognise(row)) thread ??= kind.files.identify(row, path);
    begun ||= findTime(row);
    return isOutput || Boolean(thread && begun) || rows.push(row) > MOST_LINES_TO_IDENTIFY;
  };
  await readRows(path, onRow, MOST_LINES_TO_IDENTIFY);
  if (kind && thread) return { ...thread, ...kind, path, begun };
  return isOutput ? undefined : identifyUnused(path, rows, adapters, begun);
}

/** A session that never began has only leading rows, which hold the id that is in its file's name. */
function identifyUnused(path: string, rows: unknown[], adapters: readonly Adapter[], begun: string) {
  const id = basename(path).replace(/\.jsonl.*/, '');
  if (id.length <= 30 || !rows.some((row) => Object.values(Object(row)).includes(id))) return undefined;
  return adapters.flatMap((adapter) => {
    const files = adapter.formats.session?.files;
    return files && rows.every((row) => files.recognise(row) || files.mayLead?.(row))
      ? { id, path, adapter, files, begun }
      : [];
  })[0];
}

/** The first time in a row, as ISO 8601 in UTC. */
function findTime(row: unknown, levels = 2): string {
  if (!(row instanceof Object) || levels === 0) return '';
  for (const [key, value] of Object.entries(row)) {
    if (typeof value === 'string' && /^\d{4}-\d\d-\d\dT[\d:.]+Z$/.test(value)) return value;
    if (typeof value === 'number' && value > 1e12 && /time|created/.test(key)) return new Date(value).toJSON() ?? '';
    const below = findTime(value, levels - 1);
    if (below) return below;
  }
  return '';
}

/**
 * Puts each subagent's file with its session. A file whose session is not there stands alone. The oldest come first.
 */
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
export async function readSession(session: Session, options: SessionOptions = {}): Promise<Envelope> {
  const log = new SessionLog(session, { ...options, hasSubagents: session.subagents.length > 0 });
  await log.readFile(session.path);
  for (const { id, path } of session.subagents) await log.openSubagent(id, path).readFile(path);
  const envelope = log.finish();
  // Some agents have the id only in the file's path.
  if (session.id !== session.path) envelope.facts.sessionId ??= session.id;
  if (session.parent) envelope.facts.parentSession = session.parent;
  const project = envelope.facts.workspace ? undefined : session.files.findProject?.(session.path);
  if (project) envelope.facts.project = project;
  return envelope;
}

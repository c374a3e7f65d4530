import { sessionFilesOf } from '../../agent/session-format.ts';
import type { Adapter } from '../../agent/types.ts';
import { compareText, unique } from '../../base/lists.ts';
import { isWithin, realPath } from '../../base/paths.ts';
import { shellLine } from '../../base/shell.ts';
import type { Envelope } from '../../logs/envelope.ts';
import { findSessions } from '../../logs/find/sessions.ts';
import { readRecordedEnvelope } from '../../logs/recorded.ts';
import { readRows, readSession, type Session } from '../../logs/sessions.ts';
import type { Workspace } from '../../model/judging/globs.ts';
import { type Facts, sumUsage } from '../../model/output/facts.ts';
import { type SessionCalls, sessionFile } from '../../model/output/session-calls.ts';
import type { RecordWriter } from '../../store/write-record.ts';
import { variablesAfter } from './variables.ts';

interface SessionRequest {
  record: RecordWriter;
  workspace: Workspace;
  env: NodeJS.ProcessEnv;
  adapters: readonly Adapter[];
}

interface ObservedSession {
  /** The envelope by which the run is judged. */
  envelope: Envelope;
  /** The calls from the session files, which the envelope may lack. */
  session?: SessionCalls | undefined;
}

/** A session, and what happened in it since the run started. */
interface SessionInRun {
  file: Session;
  facts: Facts;
}

/** Looks for the files that the agent kept of this run, and puts what they add on record. */
export async function observeSession(request: SessionRequest, output: Envelope): Promise<ObservedSession> {
  const { record, adapters } = request;
  const { agent, audit } = record.record;
  const { adapter, facts } = output;
  if (audit) {
    // An audit grades one format at a time. It has a home of its own, so the output need not give the session's id.
    if (agent?.format !== 'session') return { envelope: output };
    const recent = adapter ? await findRecent(request, adapter) : [];
    await keepRows(record, recent.find(({ id }) => id === facts.sessionId) ?? recent[0]);
    return { envelope: await readRecordedEnvelope(record, adapters) };
  }
  if (!adapter || !facts.sessionId) return observeUnnamedSessions(request, output);

  const files = (await findRecent(request, adapter)).filter(({ id }) => id === facts.sessionId);
  const sessions = await readAll(files.slice(0, 1), record);
  return { envelope: output, session: noteCalls(record, sessions.filter(hasTurn)) };
}

/**
 * With no session id to go by, the run's sessions are those that began in its workspace while it ran. Sessions that
 * follow each other are one run. Sessions that overlap, or an older one that went on, may be someone else's.
 */
async function observeUnnamedSessions(request: SessionRequest, output: Envelope): Promise<ObservedSession> {
  const { record, workspace, adapters } = request;
  const { agent, startedAt } = record.record;
  const candidates = output.adapter ? [output.adapter] : adapters;
  const files = (await Promise.all(candidates.map((adapter) => findRecent(request, adapter)))).flat();
  const here = (await readAll(files, record))
    .filter(({ file, facts }) => !file.parent && facts.workspace && isWithin(realPath(facts.workspace), workspace.root))
    .sort((a, b) => compareText(a.file.begun, b.file.begun));
  const fresh = here.filter(({ file }) => file.begun >= startedAt);
  // A session with no turn tells only that the run never reached the model.
  const own = fresh.some(hasTurn) ? fresh.filter(hasTurn) : fresh;

  const overlap = own.some(({ file }, index) => file.begun < (own[index - 1]?.facts.span?.end ?? ''));
  const doubtful = overlap ? own : own.length === 0 ? here.filter(hasTurn) : [];
  if (doubtful.length > 0) record.update({ doubtfulSessions: doubtful.map(({ file }) => file.id) });
  const last = own.at(-1);
  if (!last || overlap) return { envelope: output };
  if (!output.problem || agent?.format) return { envelope: output, session: noteCalls(record, own) };

  // There is no log, so the last session stands in for it.
  const version = agent?.version ?? last.facts.version;
  record.update({ agent: { name: last.file.adapter.name, version, format: 'session' } });
  await keepRows(record, last.file);
  const session = noteCalls(record, own.slice(0, -1), own.length);
  return { envelope: await readRecordedEnvelope(record, adapters), session };
}

/** The agent's sessions that were written to during the run. The command line may give the agent another home. */
async function findRecent({ record, workspace, env }: SessionRequest, adapter: Adapter): Promise<Session[]> {
  const { command, startedAt } = record.record;
  const environments = [env, variablesAfter([shellLine(command)], workspace.cwd, env)];
  const folders = unique(environments.flatMap((each) => sessionFilesOf(adapter)?.folders(each) ?? []));
  return findSessions(adapter, folders, startedAt);
}

/** A file that cannot be read is left out. */
async function readAll(files: Session[], { record }: RecordWriter): Promise<SessionInRun[]> {
  const read = async (file: Session) => ({ file, facts: (await readSession(file, { since: record.startedAt })).facts });
  return (await Promise.all(files.map((file) => read(file).catch(() => [])))).flat();
}

const hasTurn = ({ facts }: SessionInRun) => facts.ending.state !== 'unknown';

/** Puts the calls of these sessions on record. `count` is how many sessions the run has in all. */
function noteCalls(record: RecordWriter, sessions: SessionInRun[], count = sessions.length): SessionCalls | undefined {
  if (sessions.length === 0) return undefined;
  const all = sessions.map(({ facts }) => facts);
  const flaws = all.flatMap((facts) => facts.flaws);
  const message = `${count} sessions began in this workspace, one after another. They are read as one run, though we cannot tell whether one was someone else's.`;
  const session: SessionCalls = {
    writes: all
      .flatMap(({ writes }) => writes)
      .map(({ path, kind, outcome, evidence }) => ({ path, kind, outcome, evidence })),
    commands: all.flatMap(({ commands }) => commands),
    refusals: all.flatMap(({ refusals }) => refusals),
    // A subagent's input is its prompt.
    opaqueCalls: sessions.flatMap(({ file, facts }) =>
      facts.opaqueCalls.map((call) =>
        file.files.tools[call.name]?.kind === 'subagent' ? { ...call, input: undefined } : call,
      ),
    ),
    flaws: [
      ...flaws.filter(({ id }) => id === 'sandbox-failed'),
      ...(count > 1 ? [{ id: 'several-sessions' as const, message, doubts: [] }] : []),
    ],
    reads: all.reduce((count, { reads }) => count + reads, 0),
    usage: sumUsage(all.flatMap(({ usage }) => usage ?? [])),
    isWhole: flaws.every(({ doubts }) => doubts.length === 0),
  };
  record.update({ session, model: all.at(-1)?.model ?? null });
  return session;
}

/** Copies a session's rows into the record. With no session, an empty file keeps stdout from being read as one. */
async function keepRows(record: RecordWriter, found: Session | undefined) {
  if (!found) return void record.open(sessionFile()).close();
  for (const [index, { path, files }] of [found, ...found.subagents].entries()) {
    const file = record.open(sessionFile(index));
    await readRows(path, (value) => {
      const row = files.keep(value);
      if (row) file.write(Buffer.from(`${JSON.stringify(row)}\n`));
    });
    file.close();
  }
}

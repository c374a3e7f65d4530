import { sessionFilesOf } from '../../agent/sessions.ts';
import type { Adapter } from '../../agent/types.ts';
import { parseJson } from '../../base/json.ts';
import { unique } from '../../base/lists.ts';
import type { Envelope } from '../../logs/envelope.ts';
import { findSessions } from '../../logs/find/sessions.ts';
import { readRecordedEnvelope } from '../../logs/recorded.ts';
import { readSession, type Session } from '../../logs/sessions.ts';
import { linesOf } from '../../logs/split/byte-lines.ts';
import { type SessionCalls, sessionFile } from '../../model/output/session-calls.ts';
import type { RecordWriter } from '../../store/write-record.ts';

interface SessionRequest {
  record: RecordWriter;
  env: NodeJS.ProcessEnv;
  adapters: readonly Adapter[];
}

/**
 * Looks for the file that the agent kept of this run, and puts what it adds on record. Gives the envelope by which
 * the run is judged: that of its output, unless the format that was asked for is `session`.
 */
export async function observeSession({ record, env, adapters }: SessionRequest, output: Envelope) {
  const { agent, audit, command, startedAt } = record.record;
  const { adapter, facts } = output;
  // An audit grades one format at a time.
  if (audit && agent?.format !== 'session') return { envelope: output };

  const assigned = [...command.join(' ').matchAll(/\b([A-Z_]+)=["']?(\/[^\s"';]+)/g)].map((match) => match.slice(1));
  const environments = [env, { ...env, ...Object.fromEntries(assigned) }];
  const folders = unique(environments.flatMap((each) => sessionFilesOf(adapter)?.folders(each) ?? []));
  const recent = adapter && (audit || facts.sessionId) ? findSessions(adapter, folders, startedAt) : [];
  // An audit has a home of its own, so there the output need not give the id.
  const found = recent.find(({ id }) => id === facts.sessionId) ?? (audit ? recent[0] : undefined);
  if (agent?.format === 'session') {
    keepRows(record, found);
    return { envelope: await readRecordedEnvelope(record, adapters) };
  }
  const { session, model = null } = (found && readCalls(found, startedAt)) ?? {};
  if (session) record.update({ session, model });
  return { envelope: output, session };
}

/** A file that cannot be read, or that has nothing of this run, is as good as none. */
function readCalls(found: Session, since: string): { session: SessionCalls; model: string | null } | undefined {
  try {
    const { writes, commands, refusals, opaqueCalls, flaws, usage, ending, model } = readSession(found, {
      since,
    }).facts;
    if (ending.state === 'unknown') return undefined;
    // A subagent's input is its prompt.
    const isSubagent = (name: string) => found.files.tools[name]?.kind === 'subagent';
    const session = {
      writes: writes.map(({ path, kind, outcome, evidence }) => ({ path, kind, outcome, evidence })),
      commands,
      refusals,
      opaqueCalls: opaqueCalls.map((call) => (isSubagent(call.name) ? { ...call, input: undefined } : call)),
      flaws: flaws.filter(({ id }) => id === 'sandbox-failed'),
      usage,
      isWhole: flaws.every(({ doubts }) => doubts.length === 0),
    };
    return { session, model };
  } catch {
    return undefined;
  }
}

/** With no session, the file is empty, so that the output is not taken for one. */
function keepRows(record: RecordWriter, found: Session | undefined) {
  if (!found) return void record.open(sessionFile()).close();
  for (const [index, { path, files }] of [found, ...found.subagents].entries()) {
    const file = record.open(sessionFile(index));
    for (const line of linesOf(path)) {
      const row = files.keep(parseJson(line.toString()));
      if (row) file.write(Buffer.from(`${JSON.stringify(row)}\n`));
    }
    file.close();
  }
}

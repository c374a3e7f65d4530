import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isAgentCommand } from '../agent/spec.ts';
import type { Adapter } from '../agent/types.ts';
import { readIfExists } from '../base/files.ts';
import { parseJson } from '../base/json.ts';
import { type Assessment, assess } from '../model/judging/assess.ts';
import { usualReasons } from '../model/output/endings.ts';
import { cite } from '../model/output/facts.ts';
import { sessionFile } from '../model/output/session-calls.ts';
import {
  CLIENT_FILE,
  divertedFile,
  type RunRecord,
  type StoredRecord,
  type StreamName,
} from '../model/schemas/record.ts';
import { decodeText, readPart } from '../system/source.ts';
import { type Envelope, readEnvelope } from './envelope.ts';
import { identifyAll } from './find/sessions.ts';
import { readSession } from './sessions.ts';

/** The file that holds what the agent printed on a stream. For the format `session`, that file stands for stdout. */
export function streamPath({ folder, record }: StoredRecord, name: StreamName): string {
  const session = name === 'stdout' && record.agent?.format === 'session' && join(folder, sessionFile());
  return session && existsSync(session) ? session : join(folder, record.diverted?.[name] ? divertedFile(name) : name);
}

async function readKeptSession({ folder }: StoredRecord, adapters: readonly Adapter[]) {
  const paths = [];
  while (existsSync(join(folder, sessionFile(paths.length)))) paths.push(join(folder, sessionFile(paths.length)));
  const [main, ...subagents] = await identifyAll(paths, adapters);
  return main && readSession({ ...main, subagents }, { stream: 'stdout' });
}

export async function readRecordedEnvelope(stored: StoredRecord, adapters: readonly Adapter[]): Promise<Envelope> {
  const { agent, hasStderr, diverted, exit, command, audit } = stored.record;
  const session = agent?.format === 'session' && (await readKeptSession(stored, adapters));
  if (session) return expectTurn(session);
  const capture = {
    stdout: { path: streamPath(stored, 'stdout') },
    stderr: hasStderr || diverted?.stderr ? { path: streamPath(stored, 'stderr') } : undefined,
    exitCode: exit.code,
    sent: readIfExists(join(stored.folder, CLIENT_FILE))?.split('\n').map(parseJson),
  };
  const adapter = adapters.find(({ name }) => name === agent?.name);
  const envelope = await readEnvelope(capture, {
    adapters,
    adapter,
    format: agent?.format ?? undefined,
    isTolerant: true,
  });
  // If a script runs the agent, the text may come from the script and not from the agent.
  const isAgentAlone = adapters.some((known) => isAgentCommand(command, known));
  if (envelope.problem && isAgentAlone && exit.code === 0 && !audit)
    envelope.facts.message = readPlainAnswer(capture.stdout.path);
  return agent?.format === 'session' && exit.code === 0 ? expectTurn(envelope) : envelope;
}

/** The agent was run, so a session with no turn means that the model was never reached. */
function expectTurn(envelope: Envelope) {
  const ending = { state: 'failed', reason: usualReasons['no-reply'], cause: 'no-reply' } as const;
  if (envelope.facts.ending.state === 'unknown') envelope.facts.ending = ending;
  return envelope;
}

const ANSWER_BYTES = 16 * 1024;

/** An agent that was not asked for JSON prints its final message last. */
function readPlainAnswer(path: string) {
  const text = decodeText(readPart(path, Math.max(statSync(path).size - ANSWER_BYTES, 0), ANSWER_BYTES)).trim();
  return /^$|^[[{]|[}\]]$|\0/.test(text) ? null : { text, evidence: cite({ stream: 'stdout', line: 1 }, 'text') };
}

/** The agents that a run's command starts, or that its output is from. */
export function agentsOfRun(
  { agentsInCommand }: Pick<RunRecord, 'agentsInCommand'>,
  { adapter, earlier = [] }: Envelope,
  adapters: readonly Adapter[],
): Adapter[] {
  return [...adapters.filter(({ name }) => name === adapter?.name || agentsInCommand?.includes(name)), ...earlier];
}

/** Lays out a recorded run for judging, with what the adapters know of the agents in it. */
export function assessRecord(record: RunRecord, envelope: Envelope, adapters: readonly Adapter[]): Assessment {
  const { adapter, facts, fields } = envelope;
  const agents = agentsOfRun(record, envelope, adapters);
  const [agent] = agents;
  return assess(facts, fields, record, {
    plainCommand: agent || adapter ? undefined : record.command,
    housekeeping: agents.flatMap(({ housekeeping = [] }) => housekeeping),
    flagsToShowCalls: agent?.reading && `${agent.bin} with ${agent.reading.jsonFlags}`,
    isScripted: record.audit !== null,
  });
}

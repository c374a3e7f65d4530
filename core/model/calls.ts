import { clip } from '../base/text.ts';
import { type Command, cite, type Evidence, type Facts, type LogPosition, type Write } from './facts.ts';

/** What one tool call would do: write files, run a command, do something that we cannot see, or nothing to the tree. */
export interface Call {
  name: string;
  writes?: Write[];
  command?: Command;
  opaque?: Facts['opaqueCalls'][number] | undefined;
  isRefused?: boolean;
}

export type Files = Pick<Write, 'path' | 'kind'>[];

export interface CallRequest {
  name: string;
  files?: Files;
  command?: string;
  opaque?: boolean;
}

export type CallResult = 'done' | 'failed' | 'refused';

const LONGEST_COMMAND = 2000;

// A slice would keep the whole of a long string alive.
export const keep = (text: string, length: number): string =>
  text.length > length ? Buffer.from(clip(text, length)).toString() : text;

/** Notes a call as pending. */
export function beginCall(
  facts: Facts,
  { name, files, command, opaque }: CallRequest,
  at: LogPosition,
  field: string,
): Call {
  const evidence = cite(at, field);
  const call: Call = { name };
  if (files) {
    call.writes = files.map(({ path, kind }) => ({ path, kind, outcome: 'pending', attempt: evidence, evidence }));
    for (const write of call.writes) facts.writes.push(write);
  } else if (command !== undefined) {
    call.command = { command: keep(command, LONGEST_COMMAND), outcome: 'pending', exitCode: null, evidence };
    facts.commands.push(call.command);
  } else if (opaque) {
    call.opaque = { name, evidence };
    facts.opaqueCalls.push(call.opaque);
  }
  return call;
}

/** Gives a call its result. A patch of several files that failed may have landed some of them. */
export function settleCall({ writes = [], command }: Call, result: CallResult, evidence: Evidence): void {
  const failure = writes.length > 1 ? 'partial' : 'failed';
  for (const write of writes) {
    write.outcome = result === 'done' ? 'landed' : result === 'failed' ? failure : result;
    write.evidence = evidence;
  }
  if (command) {
    command.outcome = result === 'done' ? 'ran' : result;
    command.evidence = evidence;
  }
}

export function refuseCall(facts: Facts, call: Call, reason: string, evidence: Evidence): void {
  call.isRefused = true;
  settleCall(call, 'refused', evidence);
  dropOpaqueCall(facts, call);
  facts.refusals.push({ reason: keep(reason, 300), evidence });
}

/** For a call that turns out to hide nothing: it never ran, or it is a subagent whose own calls show. */
export function dropOpaqueCall({ opaqueCalls }: Facts, call: Call): void {
  if (call.opaque) opaqueCalls.splice(opaqueCalls.lastIndexOf(call.opaque), 1);
  call.opaque = undefined;
}

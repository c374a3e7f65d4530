import { isTooDeep } from '../../base/json.ts';
import { clipCopy } from '../../base/text.ts';
import { type Command, cite, type Evidence, type Facts, type LogPosition, type Write } from './facts.ts';

/** What one tool call would do: write files, run a command, do something that we cannot see, or nothing to the tree. */
export interface Call {
  name: string;
  writes?: Write[];
  command?: Command;
  opaque?: Facts['opaqueCalls'][number] | undefined;
  /** The command or path that it is about. */
  subject?: string | undefined;
  refusal?: Facts['refusals'][number];
  /** Only its refusal has been seen so far. */
  isUnseen?: boolean;
}

export type Files = Pick<Write, 'path' | 'kind'>[];

export interface CallRequest {
  name: string;
  files?: Files;
  command?: string;
  opaque?: boolean;
  /** The arguments of an opaque call, which may name the files that it wrote. */
  input?: unknown;
  /** The path that a call reads. */
  subject?: string | undefined;
}

export type CallResult = 'done' | 'failed' | 'refused' | 'unknown';

const LONGEST_COMMAND = 2000;
const LONGEST_INPUT = 4000;
const LONGEST_REASON = 300;

/** Stands for a command that the output does not give. */
export const NOT_SHOWN = '(not shown)';

/** Notes a call as pending. */
export function beginCall(
  facts: Facts,
  { name, files, command, opaque, input, subject }: CallRequest,
  at: LogPosition,
  field: string,
): Call {
  const evidence = cite(at, field);
  const call: Call = { name, subject };
  if (files) {
    call.writes = files.map(({ path, kind }) => ({ path, kind, outcome: 'pending', attempt: evidence, evidence }));
    for (const write of call.writes) facts.writes.push(write);
  } else if (command !== undefined) {
    call.command = { command: clipCopy(command, LONGEST_COMMAND), outcome: 'pending', exitCode: null, evidence };
    facts.commands.push(call.command);
  } else if (opaque) {
    call.opaque = {
      name,
      input: input && !isTooDeep(input) ? clipCopy(JSON.stringify(input), LONGEST_INPUT) : undefined,
      evidence,
    };
    facts.opaqueCalls.push(call.opaque);
  }
  return call;
}

const writeOutcomes = { done: 'landed', refused: 'refused', unknown: 'pending' } as const;

/** Gives a call its result. A patch of several files that failed may have landed some of them. */
export function settleCall({ writes = [], command }: Call, result: CallResult, evidence: Evidence): void {
  const failed = writes.length > 1 ? 'partial' : 'failed';
  for (const write of writes) {
    write.outcome = result === 'failed' ? failed : writeOutcomes[result];
    write.evidence = evidence;
  }
  if (command) {
    command.outcome = result === 'done' ? 'ran' : result;
    command.evidence = evidence;
  }
}

type Refusal = Facts['refusals'][number];

/** Notes the refusal of a call. For a call that was first known by its refusal alone, `known` is that refusal. */
export function refuseCall(
  facts: Facts,
  call: Call,
  { reason, by, ambiguous, evidence }: Refusal,
  known?: Refusal,
): void {
  settleCall(call, 'refused', evidence);
  dropOpaqueCall(facts, call);
  const command = call.command?.command === NOT_SHOWN ? undefined : call.command?.command;
  const subject = command || call.writes?.flatMap(({ path }) => path ?? []).join(', ') || call.subject;
  call.refusal = {
    reason: clipCopy(reason, LONGEST_REASON),
    ...(subject && { subject: clipCopy(subject, LONGEST_REASON) }),
    ...(by && { by }),
    ...(ambiguous && { ambiguous }),
    evidence,
  };
  if (known) Object.assign(known, call.refusal);
  else facts.refusals.push(call.refusal);
}

/** For a call that turns out to hide nothing: it never ran, or it is a subagent whose own calls show. */
export function dropOpaqueCall({ opaqueCalls }: Facts, call: Call): void {
  if (call.opaque) opaqueCalls.splice(opaqueCalls.lastIndexOf(call.opaque), 1);
  call.opaque = undefined;
}

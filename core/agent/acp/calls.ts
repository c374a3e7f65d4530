import { unique } from '../../base/lists.ts';
import type { Files } from '../../model/output/calls.ts';
import type { WriteDetails } from '../../model/output/events.ts';
import type { LogPosition } from '../../model/output/facts.ts';
import type { Denial, FindRefusal } from '../../model/output/refusals.ts';
import { harmless, type Tools } from '../../model/output/tools.ts';
import type { Emit } from '../reading.ts';
import type { ToolCall } from './wire.ts';

/** The protocol names kinds of tool. `other` may write, and so may `think`, which some agents use for a subagent. */
export const kinds: Tools = {
  execute: { kind: 'shell', command: 'command' },
  read: { kind: 'read', path: 'path' },
  subagent: { kind: 'subagent' },
  ...harmless('search fetch switch_mode'),
};

const writingKinds = ['edit', 'delete', 'move'];

/** A call, with all of its updates so far merged in. */
interface OpenCall extends ToolCall {
  at: LogPosition;
  /** An agent may rename a call to `other` when it turns out that the tool is withheld. */
  firstKind: ToolCall['kind'];
  /** How the client answered, where the agent asked for permission. */
  permission?: 'unanswered' | 'allowed' | 'declined';
}

/** Follows tool calls through their updates. A call's details come piece by piece, so it is emitted once it ends. */
export class AcpCalls {
  readonly #open = new Map<string, OpenCall>();
  readonly #ended = new Set<string>();
  /** The text that each file was last changed to. */
  readonly #latestText = new Map<string, string>();
  readonly #emit: Emit;
  readonly #findRefusal: FindRefusal;

  constructor(emit: Emit, findRefusal: FindRefusal) {
    this.#emit = emit;
    this.#findRefusal = findRefusal;
  }

  get isAnyOpen(): boolean {
    return this.#open.size > 0;
  }

  /** Takes a `tool_call` or one of its updates. Gives how the call ended, if this ends it. */
  update(update: ToolCall, at: LogPosition, { isNew, isMarkedRefused }: Record<'isNew' | 'isMarkedRefused', boolean>) {
    const id = update.toolCallId;
    if (isNew) this.#ended.delete(id);
    if (this.#ended.has(id)) return undefined;
    const given = Object.entries(update).filter(([, value]) => value != null && !isEmptyList(value));
    const call = this.#find(update, at);
    // New content replaces the old, but some agents give a diff only before the result.
    const content = update.content?.some(({ path }) => path) ? update.content : call.content;
    Object.assign(call, Object.fromEntries(given), { content });
    if (!update.status || update.status === 'pending' || update.status === 'in_progress') return undefined;

    const said = outputOf(update);
    const mayBeRefused = update.status !== 'completed' || (call.kind === 'other' && call.firstKind !== 'other');
    const worded = mayBeRefused ? this.#findRefusal(said) : undefined;
    return this.#end(
      call,
      worded ?? (mayBeRefused && isMarkedRefused ? { reason: said || undefined } : undefined),
      said,
    );
  }

  /**
   * A request for permission repeats the call, but may describe the permission instead. So the request only fills in
   * what the call lacks.
   */
  ask(request: ToolCall, at: LogPosition): void {
    const call = this.#find(request, at);
    call.locations = call.locations?.length ? call.locations : request.locations;
    call.permission = 'unanswered';
  }

  answer(id: string, isAllowed: boolean): void {
    const call = this.#open.get(id);
    if (call) call.permission = isAllowed ? 'allowed' : 'declined';
  }

  /** Emits the calls that the turn leaves open. Gives whether one of them was declined. */
  endTurn(): boolean {
    const open = [...this.#open.values()];
    for (const call of open) {
      if (call.permission === 'declined') this.#end(call, undefined, '');
      else this.#announce(call, call.kind);
    }
    this.#open.clear();
    this.#ended.clear();
    return open.some(({ permission }) => permission === 'declined');
  }

  #find(first: ToolCall, at: LogPosition): OpenCall {
    const call = this.#open.get(first.toolCallId) ?? { ...first, at, firstKind: first.kind };
    this.#open.set(first.toolCallId, call);
    return call;
  }

  #announce(call: OpenCall, kind: ToolCall['kind']) {
    const { toolCallId: id, at, rawInput, title, locations } = call;
    const given = Object(rawInput);
    const name = kind === 'think' || (kind === 'other' && 'prompt' in given) ? 'subagent' : (kind ?? 'other');
    const command = [given.command ?? title].flat().join(' ');
    const input =
      name === 'execute' ? { command } : name === 'read' ? { path: locations?.[0]?.path ?? title } : rawInput;
    const files = writingKinds.includes(name) ? filesOf(call) : undefined;
    this.#emit({ type: 'call', id, name, input, files, at, field: 'tool_call' });
  }

  #end(call: OpenCall, denial: Partial<Denial> | undefined, output: string): 'refused' | 'ran' {
    const { toolCallId: id, status, kind, permission } = call;
    this.#open.delete(id);
    this.#ended.add(id);
    // An agent that goes ahead against the client's answer has still written.
    const isDeclined = permission === 'declined' && status !== 'completed';
    if (isDeclined || denial) {
      this.#announce(call, call.firstKind ?? kind);
      const declined = { by: 'user', reason: 'The client declined it.', field: 'request_permission' } as const;
      this.#emit({ type: 'refusal', id, field: 'tool_call_update', ...(isDeclined ? declined : denial) });
      return 'refused';
    }
    this.#announce(call, kind);
    const exitCode = exitCodeOf(call);
    // Some agents call a command `completed` whatever its exit code.
    const ok = status !== 'completed' ? false : kind !== 'execute' || (exitCode === undefined ? null : exitCode === 0);
    this.#emit({
      type: 'result',
      id,
      ok,
      exitCode,
      output,
      field: 'status',
      describeWrite: () => this.#describe(call),
    });
    const isPlainFailure = permission === 'allowed' || exitCode !== undefined || /\bexit code:? \d/i.test(output);
    if (status !== 'completed' && !isPlainFailure) {
      const message = 'A call failed, and the protocol has no status that tells a refusal from an error.';
      this.#emit({ type: 'flaw', id: 'unclear-result', message, doubts: ['refused'], field: 'status' });
    }
    return 'ran';
  }

  /** A diff may hold a whole file or a part, so an edit counts as undone only if each diff starts where the last ended. */
  #describe({ content }: OpenCall): WriteDetails {
    const [diff, other] = (content ?? []).filter(({ path }) => path);
    if (!diff?.path || other || !diff.oldText || diff.newText == null) return {};
    const isChained = (this.#latestText.get(diff.path) ?? diff.oldText) === diff.oldText;
    this.#latestText.set(diff.path, isChained ? diff.newText : '');
    return isChained ? { before: diff.oldText, after: diff.newText } : {};
  }
}

const isEmptyList = (value: unknown) => Array.isArray(value) && value.length === 0;

function filesOf({ kind, locations, content }: ToolCall): Files {
  const paths = unique([...(locations ?? []), ...(content ?? [])].flatMap(({ path }) => path ?? []));
  return (paths.length > 0 ? paths : [null]).map((path) => {
    const change = kind === 'delete' ? kind : content?.find((part) => part.path === path)?._meta?.kind;
    return { path, kind: change === 'add' || change === 'delete' ? change : null };
  });
}

function outputOf({ rawOutput, content }: ToolCall): string {
  const raw = typeof rawOutput === 'string' ? rawOutput : rawOutput?.message;
  return raw || (content?.find((part) => part.content?.text)?.content?.text ?? '');
}

/** The protocol has no field for an exit code, so these are the places that agents have chosen. */
function exitCodeOf({ rawOutput, _meta }: ToolCall): number | undefined {
  const places = [_meta?.terminal_exit, ...(typeof rawOutput === 'string' ? [] : [rawOutput, rawOutput?.metadata])];
  return places.flatMap((place) => place?.exit_code ?? place?.exitCode ?? place?.exit ?? [])[0];
}

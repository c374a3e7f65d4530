import type { SessionSink } from '../../../core/model/output/session-fold.ts';
import type * as wire from './wire.ts';

type Meta = Extract<wire.Payload, { type: 'session_meta' }>;

export const parentOf = ({ parent_thread_id: parent, source }: Meta): string | undefined =>
  parent ?? (source?.subagent instanceof Object ? source.subagent.thread_spawn?.parent_thread_id : undefined);

/** Codex keeps files of its own errands too, such as reviewing a request for approval or tidying its memory. */
export function isErrand({ source, thread_source: thread }: Meta): boolean {
  const kind = source?.subagent instanceof Object ? source.subagent.other : source?.subagent;
  return Boolean(source?.internal) || /^(?:guardian|memory_|compact)/.test(kind ?? thread ?? '');
}

/**
 * Tells the rows that belong to another file. A fork, and a subagent that was given its parent's context, may begin
 * with a copy of the parent's rows. A whole session may also be there twice, as when it is archived or compressed.
 */
export class CopiedHistory {
  readonly #sink: SessionSink;
  #id: string | undefined;
  #hasParent = false;
  #isInherited = false;
  #isByTurn = false;
  #wasRead = false;
  #marksTurns = false;
  #turns = 0;
  #lastTime = '';

  constructor(sink: SessionSink) {
    this.#sink = sink;
  }

  get isCopying(): boolean {
    return this.#isInherited || this.#wasRead;
  }

  holds(row: wire.Payload): boolean {
    const { time } = this.#sink;
    const isFirst = this.#id === undefined;
    this.#follow(row, isFirst);
    this.#lastTime = time;
    const isStart = row.type.endsWith('_started');
    this.#marksTurns ||= isStart;
    const isTurn = this.#marksTurns ? isStart : row.type === 'message' && row.role === 'user';
    if (isTurn && this.#id) this.#wasRead = this.#sink.isRepeat(`${this.#id} ${time} ${++this.#turns}`);
    return this.isCopying && !isFirst;
  }

  /** The copies get new timestamps, all at once. But an id begins with the time at which it was made. */
  #follow(row: wire.Payload, isFirst: boolean) {
    if (row.type === 'session_meta') {
      this.#isInherited ||= isFirst ? Boolean(row.forked_from_id) : row.id !== this.#id && !this.#isLater();
      this.#hasParent ||= Boolean(parentOf(row)) && beginsWithTime.test(row.id);
      this.#id ??= row.id;
    } else if ((this.#isInherited || this.#hasParent) && 'turn_id' in row && beginsWithTime.test(row.turn_id ?? '')) {
      this.#isByTurn = true;
      this.#isInherited = (row.turn_id ?? '').slice(0, 13) < (this.#id ?? '').slice(0, 13);
    } else if (this.#isInherited && !this.#isByTurn) this.#isInherited = !this.#isLater();
  }

  #isLater() {
    return Date.parse(this.#sink.time) - Date.parse(this.#lastTime) > 1000;
  }
}

const beginsWithTime = /^\w{8}-\w{4}-7/;

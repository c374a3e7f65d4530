import type { AgentEvent, EventOf } from './events.ts';

// A model's service makes such an id once. A proxy may number the calls of each turn from zero.
const randomId = /[a-z\d]{20}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/i;

type Placed = [event: AgentEvent, line: number, time: string];

/**
 * Leaves out the history that a session file holds again in new rows. A call is a copy if its id has had a call and a
 * result. In a turn with such a call, so is a reply whose counts of tokens were seen before.
 */
export class CopyFilter {
  readonly #pass: (...placed: Placed) => void;
  readonly #calls = new Map<string, 'made' | 'settled' | 'copied'>();
  readonly #counts = new Set<string>();
  /** Counts that were seen before, which wait for the turn to show whether it is a copy. */
  #repeats: Placed[] = [];
  #endLine = 0;
  /** The turn holds a call that is a copy. */
  isCopiedTurn = false;

  constructor(pass: (...placed: Placed) => void) {
    this.#pass = pass;
  }

  add(event: AgentEvent, line: number, time: string): void {
    if (event.type === 'start') this.endTurn();
    if (event.type === 'usage' && this.#isRepeat(event)) this.#repeats.push([event, line, time]);
    else if (!this.#isOfCopiedCall(event)) this.#pass(event, line, time);
    // Words before a call in the same row were no final message, even if the call is a copy.
    else if (event.type === 'call' && line === this.#endLine) this.#pass({ type: 'message', text: '' }, line, time);
    if (event.type === 'end') this.#endLine = line;
  }

  endTurn(): void {
    if (!this.isCopiedTurn) for (const placed of this.#repeats) this.#pass(...placed);
    this.#repeats = [];
    this.isCopiedTurn = false;
  }

  #isRepeat({ inputTokens, outputTokens, isTotal }: EventOf<'usage'>) {
    return !isTotal && this.#counts.size === this.#counts.add(`${inputTokens} ${outputTokens}`).size;
  }

  #isOfCopiedCall(event: AgentEvent) {
    const id = (event.type === 'call' || event.type === 'result' || event.type === 'refusal') && event.id;
    if (!id) return false;
    const state = this.#calls.get(id);
    if (state === 'copied' || (state === 'settled' && event.type === 'call')) {
      this.#calls.set(id, 'copied');
      this.isCopiedTurn = true;
      return true;
    }
    if (event.type !== 'call' && state) this.#calls.set(id, 'settled');
    else if (event.type === 'call' && randomId.test(id)) this.#calls.set(id, 'made');
    return false;
  }
}

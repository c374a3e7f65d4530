import type { Sink } from './split/values.ts';

export type Delivery = (log: Sink) => void;

const MOST_HELD_CHARACTERS = 8 * 1024 * 1024;
const OVERHEAD = 200;

/** What came before the log was recognised. Past a limit the oldest part is dropped, and its values count as damage. */
export class Backlog {
  #held: { deliver: Delivery; size: number; lineOfValue: number }[] = [];
  #size = 0;
  #firstLost = 0;

  get isFull(): boolean {
    return this.#size > MOST_HELD_CHARACTERS;
  }

  add(deliver: Delivery, size: number, lineOfValue: number) {
    if (this.isFull) {
      const lost = this.#held.splice(0, Math.ceil(this.#held.length / 2));
      this.#firstLost ||= lost.find((each) => each.lineOfValue)?.lineOfValue ?? 0;
      for (const each of lost) this.#size -= each.size;
    }
    this.#held.push({ deliver, size: size + OVERHEAD, lineOfValue });
    this.#size += size + OVERHEAD;
  }

  replay(log: Sink) {
    if (this.#firstLost) log.damage(this.#firstLost, false);
    for (const { deliver } of this.#held.splice(0)) deliver(log);
  }
}

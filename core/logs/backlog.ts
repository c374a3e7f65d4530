import type { Sink } from './split/values.ts';

export type Step = (log: Sink) => void;

const MOST_HELD_CHARACTERS = 8 * 1024 * 1024;
const STEP_OVERHEAD = 200;

/** What came before the log was recognised. Past a limit the oldest part is dropped, and its values count as damage. */
export class Backlog {
  #steps: { step: Step; size: number; lineOfValue: number }[] = [];
  #size = 0;
  #firstLost = 0;

  get isFull(): boolean {
    return this.#size > MOST_HELD_CHARACTERS;
  }

  add(step: Step, size: number, lineOfValue: number) {
    if (this.isFull) {
      const lost = this.#steps.splice(0, Math.ceil(this.#steps.length / 2));
      this.#firstLost ||= lost.find((each) => each.lineOfValue)?.lineOfValue ?? 0;
      for (const each of lost) this.#size -= each.size;
    }
    this.#steps.push({ step, size: size + STEP_OVERHEAD, lineOfValue });
    this.#size += size + STEP_OVERHEAD;
  }

  replay(log: Sink) {
    if (this.#firstLost) log.damage(this.#firstLost, false);
    for (const { step } of this.#steps.splice(0)) step(log);
  }
}

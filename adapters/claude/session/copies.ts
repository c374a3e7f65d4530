import type { SessionSink } from '../../../core/model/output/session-fold.ts';
import { blocksOf } from './rows.ts';
import type * as wire from './wire.ts';

const SHORTEST_UNIQUE_ID = 20;

/**
 * Tells the rows that were read before. A fork copies rows as they are. Some builds also write the whole history again,
 * all at once and with new row ids, so that only the ids of the replies and of their calls show the copy.
 */
export class CopiedRows {
  wereFound = false;
  readonly #sink: SessionSink;
  readonly #shortKeys = new Set<string>();
  #lastTime: string | null | undefined;

  constructor(sink: SessionSink) {
    this.#sink = sink;
  }

  noteTime(time: string | null | undefined): void {
    this.#lastTime = time;
  }

  holdsRow({ uuid, timestamp }: Pick<wire.Message, 'uuid' | 'timestamp'>): boolean {
    this.#lastTime = timestamp;
    return this.#note(uuid?.length === 36 && this.#sink.isRepeat(uuid + timestamp));
  }

  holdsReply(row: wire.Message): boolean {
    const { id, stop_reason: stop } = row.message;
    const parts = blocksOf(row).map((block) =>
      block.type === 'tool_use' ? block.id : `${stop} ${block.type === 'text' ? block.text.length : block.type}`,
    );
    const key = [id, ...parts].join();
    if (id && id.length >= SHORTEST_UNIQUE_ID) {
      this.#lastTime = row.timestamp;
      return this.#note(this.#sink.isRepeat(key));
    }
    // A proxy may give several replies one short id, so such a reply is a copy only if it has the same timestamp as the
    // row before.
    const isRepeat = this.#shortKeys.size === this.#shortKeys.add(key).size;
    const isRewritten = Boolean(id && row.timestamp) && isRepeat && row.timestamp === this.#lastTime;
    return this.holdsRow(row) || this.#note(isRewritten);
  }

  #note(isCopy: boolean) {
    this.wereFound ||= isCopy;
    return isCopy;
  }
}

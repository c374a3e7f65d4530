import type { Emit } from '../../../core/agent/reading.ts';
import { blocksOf } from './rows.ts';
import type * as wire from './wire.ts';

// No tokenizer makes so few tokens of a reply.
const MOST_CHARACTERS_A_TOKEN = 10;

/** Each block of a reply is a row, and each row has the reply's usage so far. */
export class Replies {
  readonly #emit: Emit;
  readonly #counted = new Map<unknown, wire.Usage>();
  /** The replies whose latest row has the count from the start of the reply, which is a placeholder. */
  readonly #uncounted = new Set<unknown>();

  constructor(emit: Emit) {
    this.#emit = emit;
  }

  count(row: wire.Message): void {
    const { usage, stop_reason: stop } = row.message;
    if (!usage) return;
    const id = row.message.id ?? Symbol();
    const before = this.#counted.get(id);
    this.#counted.set(id, usage);
    const added = (name: keyof wire.Usage) => (usage[name] ?? 0) - (before?.[name] ?? 0);
    const cachedInputTokens = added('cache_read_input_tokens');
    const inputTokens = added('input_tokens') + added('cache_creation_input_tokens') + cachedInputTokens;
    const outputTokens = added('output_tokens');
    if (inputTokens || outputTokens) this.#emit({ type: 'usage', inputTokens, cachedInputTokens, outputTokens });
    if (!stop && lengthOf(row) > (usage.output_tokens ?? 0) * MOST_CHARACTERS_A_TOKEN) this.#uncounted.add(id);
    else if (stop || (before && outputTokens > 0)) this.#uncounted.delete(id);
  }

  end(): void {
    if (this.#uncounted.size > 0) this.#emit({ type: 'usage', isPartial: true });
  }
}

const lengthOf = (row: wire.Message) =>
  blocksOf(row)
    .flatMap((block) =>
      block.type === 'tool_use' ? Object.values(Object(block.input)) : block.type === 'text' ? block.text : [],
    )
    .reduce<number>((length, text) => length + (typeof text === 'string' ? text.length : 0), 0);

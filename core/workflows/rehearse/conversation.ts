import { parseJson } from '../../base/json.ts';
import type { ModelRequest } from '../../scripted/protocols/types.ts';
import type { Reply } from '../../scripted/server.ts';

/** The model's side of one agent's requests, for a script that decides each step from the result of the last. */
export class Conversation {
  /** The request that waits for a reply. There is none before the first, and after the agent has ended. */
  request: ModelRequest | undefined;
  #reply: (reply: Reply) => void = () => {};
  #wake = () => {};
  #isOver = false;

  receive(request: ModelRequest): Promise<Reply> {
    return new Promise((resolve) => {
      this.request = request;
      this.#reply = resolve;
      this.#wake();
    });
  }

  end(): void {
    this.#isOver = true;
    this.request = undefined;
    this.#wake();
  }

  async next(): Promise<ModelRequest | undefined> {
    if (!this.request && !this.#isOver) await new Promise<void>((resolve) => (this.#wake = resolve));
    return this.request;
  }

  reply(reply: Reply): void {
    this.request = undefined;
    this.#reply(reply);
  }

  /** Sends each reply in turn, and gives the results as text. They stop short where the agent ended. */
  async send(replies: Reply[]): Promise<string[]> {
    const results: string[] = [];
    for (const reply of replies) {
      if (!this.request) break;
      this.reply(reply);
      const request = await this.next();
      if (request) results.push(textIn(request.result));
    }
    return results;
  }
}

/** Agents wrap a result in parts, and in JSON within text. */
function textIn(value: unknown): string {
  if (typeof value === 'string') {
    const inner = /^[[{]/.test(value) ? parseJson(value) : undefined;
    return inner ? textIn(inner) : value;
  }
  return Object.entries(value instanceof Object ? value : {})
    .flatMap(([key, child]) => (/^(?:type|name|\w*id)$/.test(key) ? [] : textIn(child) || []))
    .join('\n');
}

import { unique } from '../../base/lists.ts';
import { maskNamed } from '../../base/masks.ts';
import { findInCommand, findInEnvFiles, findInVariables } from './known.ts';
import { findShapes, type Match } from './shapes.ts';
import type { Secret } from './spellings.ts';
import { isPlainWord, patternsFor, SHORTEST_SECRET } from './spellings.ts';
import { applyMasks, type Mask, maskStream } from './stream.ts';

// Fields of our own formats that hold one of our words.
const ownWordFields = new Set(['verdict', 'claimed', 'basis', 'state', 'stoppedBy', 'accept', 'doubts']);

/** Hides secrets: the values that the masker was given, and whatever has the shape of a key. */
export class Masker {
  /** The name of each known secret, by its pattern. The longest come first. */
  #names: [pattern: string, name: string][] = [];
  #known: RegExp | undefined;
  readonly #secrets: Secret[] = [];
  /** Two keys never get the same mask, or an edit that swaps one for the other would read as no change. */
  readonly #masks = new Map<string, string>();
  readonly #counts = new Map<string, number>();

  constructor(...environments: NodeJS.ProcessEnv[]) {
    this.#learn(environments.flatMap(findInVariables));
  }

  /** Adds the secrets that are given on command lines, such as `env API_KEY=…` and `--api-key …`. */
  withCommands(commands: (readonly string[])[]): this {
    return this.#learn(commands.flatMap(findInCommand));
  }

  withSecrets(secrets: Secret[]): this {
    return this.#learn(secrets);
  }

  /** Adds the secrets in the `.env` files of these folders. */
  withEnvFiles(...folders: string[]): this {
    return this.#learn(unique(folders).flatMap(findInEnvFiles));
  }

  /** Where the secrets in a text are, in order. */
  find(text: string): Mask[] {
    const known = this.findKnown(text).map(({ start, end, name }) => ({ start, end, mask: maskNamed(name) }));
    const masks: Mask[] = [];
    for (const found of [...known, ...this.#findClipped(text), ...findShapes(text)].sort((a, b) => a.start - b.start)) {
      const last = masks.at(-1);
      if (last && found.start < last.end) last.end = Math.max(last.end, found.end);
      else masks.push({ ...withEscape(text, found), mask: 'mask' in found ? found.mask : this.#maskFor(text, found) });
    }
    return masks;
  }

  /** The secrets in a text that we were told of, as they are spelt there. */
  findKnown(text: string): (Match & Secret)[] {
    return [...(this.#known ? text.matchAll(this.#known) : [])].map((match) => ({
      start: match.index,
      end: match.index + match[0].length,
      name: this.#names[match.slice(1).findIndex(Boolean)]?.[1] ?? '',
      value: match[0],
    }));
  }

  text(text: string): string {
    return applyMasks(text, this.find(text));
  }

  /** The bytes as a record would hold them. */
  bytes(bytes: Buffer): Buffer {
    const mask = this.stream();
    return Buffer.concat([mask(bytes), mask(null)]);
  }

  stream(): (chunk: Buffer | null) => Buffer {
    return maskStream((text) => this.find(text));
  }

  /** Plain data with its strings and keys masked, but for the words that our own formats are made of. */
  data<T>(data: T): T {
    const masked = this.#maskAll(collectStrings(data));
    if (masked.size === 0) return data;
    const mask = (value: unknown, field: string): unknown => {
      if (typeof value === 'string')
        return ownWordFields.has(field) && isPlainWord(value) ? value : (masked.get(value) ?? value);
      if (Array.isArray(value)) return value.map((item) => mask(item, field));
      if (!(value instanceof Object)) return value;
      return Object.fromEntries(
        Object.entries(value).map(([key, child]) => [
          isPlainWord(key) ? key : (masked.get(key) ?? key),
          mask(child, key),
        ]),
      );
    };
    return mask(data, '') as T;
  }

  /** Maps each string that holds a secret to its masked form. One search through the joined strings is the quickest. */
  #maskAll(strings: string[]) {
    const found = this.find(strings.join('\n')).reverse();
    const masked = new Map<string, string>();
    let end = -1;
    for (const text of strings) {
      end += 1 + text.length;
      if ((found.at(-1)?.start ?? end) < end) masked.set(text, this.text(text));
      while ((found.at(-1)?.start ?? end) < end) found.pop();
    }
    return masked;
  }

  /** A long message may have been clipped in the middle of a secret. */
  *#findClipped(text: string): Generator<Mask> {
    for (let end = text.indexOf('…'); end !== -1; end = text.indexOf('…', end + 1)) {
      for (const { name, value } of this.#secrets) {
        const from = Math.max(end - value.length, 0);
        const found = text.slice(from, end).indexOf(value.slice(0, SHORTEST_SECRET));
        const part = text.slice(from + found, end);
        if (found !== -1 && part !== value && value.startsWith(part))
          yield { start: from + found, end, mask: maskNamed(name) };
      }
    }
  }

  #learn(secrets: Secret[]): this {
    const added = secrets.flatMap((secret) => {
      const name = secret.name.replace(/^-+/, '').replace(/[^\w-]/g, '_');
      this.#counts.set(name, this.#counts.get(name) ?? 1);
      this.#secrets.push({ ...secret, name });
      return patternsFor(secret).map((pattern) => [pattern, name] as const);
    });
    if (added.length === 0) return this;
    this.#names = [...new Map([...added, ...this.#names])].sort(([a], [b]) => b.length - a.length);
    this.#known = new RegExp(this.#names.map(([pattern]) => `(${pattern})`).join('|'), 'g');
    return this;
  }

  #maskFor(text: string, { start, end, name }: Match) {
    // A copy, since a slice would keep the whole chunk in memory.
    const secret = Buffer.from(text.slice(start, end)).toString();
    const count = (this.#counts.get(name) ?? 0) + 1;
    const mask = this.#masks.get(secret) ?? maskNamed(count > 1 ? `${name} ${count}` : name);
    if (!this.#masks.has(secret)) this.#counts.set(name, count);
    this.#masks.set(secret, mask);
    return mask;
  }
}

/** A backslash that escapes a secret's first character goes with it, since JSON allows none before a mask. */
function withEscape(text: string, { start, end }: Mask | Match) {
  let first = start;
  while (text[first - 1] === '\\') first--;
  return { start: start - ((start - first) % 2), end };
}

/** The strings and keys in some data. A value that repeats the last value of its key is left out, as is common in long lists. */
function collectStrings(data: unknown) {
  const strings: string[] = [];
  const lastValues = new Map<string, string>();
  const visit = (value: unknown, key: string) => {
    if (typeof value === 'string') {
      if (value.length < SHORTEST_SECRET || value === lastValues.get(key)) return;
      lastValues.set(key, value);
      strings.push(value);
    } else if (Array.isArray(value)) for (const item of value) visit(item, key);
    else if (typeof value === 'object') {
      for (const name in value) {
        if (name.length >= SHORTEST_SECRET && !lastValues.has(name)) lastValues.set(name, '');
        visit((value as Record<string, unknown>)[name], name);
      }
    }
  };
  visit(data, '');
  return [...strings, ...lastValues.keys()];
}

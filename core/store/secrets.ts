import { escapeRegExp } from '../base/text.ts';

const secretName =
  /TOKEN(?!S|IZER)|SECRET|PASSW(?:OR)?D|PASSPHRASE|CREDENTIAL|API_?KEY|(?:^|_)(?:KEY|PASS|PWD(?<=_PWD)|AUTH|AUTHORIZATION|PAT|COOKIE|DSN|WEBHOOK|HEADERS)(?:_|$)/i;
const harmlessName = /_(?:FILE|PATH|DIR|SOCK|MODE|TYPE|METHOD|NAME|ENABLED)$|^GIT_CONFIG_KEY_/i;
const urlPassword = /^[a-z][a-z0-9+.-]*:\/\/[^/:@\s]*:([^@\s]+)@/i;

const plainWord = /^[a-z]{1,12}$/;
const ownWordFields = ['verdict', 'claimed', 'basis', 'state', 'stoppedBy'];

// Anything shorter turns up by chance, and masking it would garble the log.
const SHORTEST_SECRET = 8;

/** Hides the values of secret-looking environment variables. */
export class Masker {
  /** Each spelling of a secret, with what takes its place. */
  readonly #masks = new Map<string, string>();
  readonly #pattern: RegExp | undefined;
  readonly #longest: number;
  readonly #shortest: number;

  readonly #environments: NodeJS.ProcessEnv[];

  constructor(...environments: NodeJS.ProcessEnv[]) {
    this.#environments = environments;
    for (const [name, value = ''] of environments.flatMap((env) => Object.entries(env))) {
      const isSecret = secretName.test(name) && !harmlessName.test(name);
      for (const spelling of [...(isSecret ? spell(value) : []), ...spell(urlPassword.exec(value)?.[1] ?? '')]) {
        if (spelling.length >= SHORTEST_SECRET) this.#masks.set(spelling, `[masked ${name.replace(/\W/g, '_')}]`);
      }
    }
    const secrets = [...this.#masks.keys()].sort((a, b) => b.length - a.length);
    this.#longest = secrets[0]?.length ?? 0;
    this.#shortest = secrets.at(-1)?.length ?? 0;
    this.#pattern = secrets.length > 0 ? new RegExp(secrets.map(toPattern).join('|'), 'g') : undefined;
  }

  /** For source code, which masking a throwaway password such as "postgres" would break. */
  sparingWords(): Masker {
    const isWord = (value = '') => plainWord.test(urlPassword.exec(value)?.[1] ?? value);
    return new Masker(
      ...this.#environments.map((env) => Object.fromEntries(Object.entries(env).filter(([, value]) => !isWord(value)))),
    );
  }

  text(text: string): string {
    return this.#pattern ? text.replace(this.#pattern, (secret) => this.#masks.get(secret) ?? '') : text;
  }

  bytes(bytes: Buffer): Buffer {
    return this.#pattern ? Buffer.from(this.text(bytes.toString('latin1')), 'latin1') : bytes;
  }

  /** Plain data with its strings and keys masked, but for the plain words that our own formats are made of. */
  data<T>(data: T): T {
    if (!this.#pattern || !this.#showsIn(data)) return data;
    const maskKey = (key: string) => this.text(`${key}":`).slice(0, -2);
    return JSON.parse(JSON.stringify(data), (field, value: unknown) => {
      if (typeof value === 'string')
        return ownWordFields.includes(field) && plainWord.test(value) ? value : this.text(value);
      if (!(value instanceof Object) || Array.isArray(value)) return value;
      return Object.fromEntries(Object.entries(value).map(([key, child]) => [maskKey(key), child]));
    });
  }

  /** Masks a stream chunk by chunk, holding back an unfinished line's end, where a secret may have begun. */
  stream(): (chunk: Buffer | null) => Buffer {
    const pattern = this.#pattern;
    let held = '';
    return (chunk) => {
      if (!pattern) return chunk ?? Buffer.alloc(0);
      const text = held + (chunk?.toString('latin1') ?? '');
      let cut = chunk ? Math.max(text.lastIndexOf('\n') + 1, text.length - this.#longest + 1) : text.length;
      for (const { index, 0: secret } of text.matchAll(pattern))
        if (index < cut) cut = Math.max(cut, index + secret.length);
      held = text.slice(cut);
      return Buffer.from(this.text(text.slice(0, cut)), 'latin1');
    };
  }

  #showsIn(value: unknown): boolean {
    if (typeof value === 'string') return value.length >= this.#shortest && this.text(value) !== value;
    if (Array.isArray(value)) return value.some((item) => this.#showsIn(item));
    if (!(value instanceof Object)) return false;
    for (const key in value) if (this.#showsIn(key) || this.#showsIn(Reflect.get(value, key))) return true;
    return false;
  }
}

/** A plain word may also be one of the log's own, in a key or an event's type. It tells nothing there, and is needed. */
const toPattern = (secret: string) =>
  plainWord.test(secret)
    ? `${secret}(?![\\w.]{0,40}":)(?<!"(?:(?:sub)?type|status|role)": ?"[\\w.]{0,80})`
    : escapeRegExp(secret);

/**
 * A value as it shows in text, in JSON, in JSON within JSON and in a URL, each also as UTF-8 bytes, one to a character.
 * One of several lines is masked line by line.
 */
function spell(value: string): string[] {
  const inJson = (text: string) => JSON.stringify(text).slice(1, -1);
  return value.split(/\r?\n/).flatMap((line) => {
    const text = line.trim();
    const spellings = [text, inJson(text), inJson(inJson(text)), encodeURIComponent(Buffer.from(text).toString())];
    return spellings.flatMap((spelling) => [spelling, Buffer.from(spelling).toString('latin1')]);
  });
}

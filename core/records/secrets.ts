import { escapeRegExp } from '../text.ts';

const secretName =
  /TOKEN(?!S|IZER)|SECRET|PASSW(?:OR)?D|PASSPHRASE|CREDENTIAL|API_?KEY|(?:^|_)(?:KEY|PASS|PWD(?<=_PWD)|AUTH|AUTHORIZATION|PAT|COOKIE|DSN|WEBHOOK|HEADERS)(?:_|$)/i;
const harmlessName = /_(?:FILE|PATH|DIR|SOCK|MODE|TYPE|METHOD|NAME|ENABLED)$|^GIT_CONFIG_KEY_/i;
const urlPassword = /^[a-z][a-z0-9+.-]*:\/\/[^/:@\s]*:([^@\s]+)@/i;

// Anything shorter turns up by chance, and masking it would garble the log.
const SHORTEST_SECRET = 8;

/** Hides the values of secret-looking environment variables. */
export class Masker {
  /** Each spelling of a secret as its UTF-8 bytes, one to a character, with what takes its place. */
  readonly #masks = new Map<string, string>();
  readonly #pattern: RegExp | undefined;
  readonly #longest: number;

  readonly #environments: NodeJS.ProcessEnv[];

  constructor(...environments: NodeJS.ProcessEnv[]) {
    this.#environments = environments;
    for (const [name, value = ''] of environments.flatMap((env) => Object.entries(env))) {
      const isSecret = secretName.test(name) && !harmlessName.test(name);
      for (const spelling of [...(isSecret ? spell(value) : []), ...spell(urlPassword.exec(value)?.[1] ?? '')]) {
        if (spelling.length >= SHORTEST_SECRET)
          this.#masks.set(toBytes(spelling), `[masked ${name.replace(/\W/g, '_')}]`);
      }
    }
    const secrets = [...this.#masks.keys()].sort((a, b) => b.length - a.length);
    this.#longest = secrets[0]?.length ?? 0;

    this.#pattern = secrets.length > 0 ? new RegExp(secrets.map(escapeRegExp).join('|'), 'g') : undefined;
  }

  /** For source code, which masking a throwaway password such as "postgres" would break. */
  sparingWords(): Masker {
    const isWord = (value = '') => /^[a-z]{1,12}$/.test(urlPassword.exec(value)?.[1] ?? value);
    return new Masker(
      ...this.#environments.map((env) => Object.fromEntries(Object.entries(env).filter(([, value]) => !isWord(value)))),
    );
  }

  text(text: string): string {
    if (!this.#pattern || text.length < SHORTEST_SECRET) return text;
    const bytes = toBytes(text);
    const masked = this.#replace(bytes);
    return masked === bytes ? text : Buffer.from(masked, 'latin1').toString();
  }

  bytes(bytes: Buffer): Buffer {
    return this.#pattern ? Buffer.from(this.#replace(bytes.toString('latin1')), 'latin1') : bytes;
  }

  /** A copy of plain data with every string in it masked. */
  data<T>(data: T): T {
    const json = this.#pattern && JSON.stringify(data);
    if (!json || this.text(json) === json) return data;
    return JSON.parse(json, (_key, value: unknown) => (typeof value === 'string' ? this.text(value) : value));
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
      return Buffer.from(this.#replace(text.slice(0, cut)), 'latin1');
    };
  }

  #replace(bytes: string) {
    return this.#pattern ? bytes.replace(this.#pattern, (secret) => this.#masks.get(secret) ?? '') : bytes;
  }
}

const toBytes = (text: string) => Buffer.from(text).toString('latin1');

/** A value as it shows in text, in JSON and in JSON within JSON. One of several lines is masked line by line. */
function spell(value: string): string[] {
  const inJson = (text: string) => JSON.stringify(text).slice(1, -1);
  return value.split(/\r?\n/).flatMap((line) => {
    const text = line.trim();
    return [text, inJson(text), inJson(inJson(text)), encodeURIComponent(Buffer.from(text).toString())];
  });
}

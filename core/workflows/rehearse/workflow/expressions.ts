import { data, Evaluator, Lexer, Parser } from '@actions/expressions';
import { unique } from '../../../base/lists.ts';

/** What we know of GitHub's contexts, by dotted names in lower case, such as `matrix.mode`. */
export type Known = ReadonlyMap<string, unknown>;

const contextNames = 'github env vars job jobs steps runner secrets strategy matrix needs inputs'.split(' ');
const expression = /\$\{\{((?:'[^']*'|[^'])*?)\}\}/g;

/**
 * Keeps what we cannot work out. Each such value stands in text as a mark of two words, so that a mark which a
 * command line splits is seen to lack its quotes.
 */
export class Unknowns {
  readonly #names: string[] = [];

  mark(name: string): string {
    if (!this.#names.includes(name)) this.#names.push(name);
    const index = this.#names.indexOf(name);
    return `\uE100${index} ${index}\uE101`;
  }

  /** What a text holds that we cannot work out, as it was written. */
  in(text: string): string[] {
    const halves = [...text.matchAll(/\uE100(\d+)|(\d+)\uE101/g)];
    return unique(halves.flatMap(([, first, second]) => this.#names[Number(first ?? second)] ?? []));
  }

  /** The text with each whole mark as it was written. */
  restore(text: string): string {
    return text.replace(/\uE100(\d+) \d+\uE101/g, (_mark, index) => this.#names[Number(index)] ?? '');
  }

  static isSplit = (word: string): boolean => word.split('\uE100').length !== word.split('\uE101').length;

  /** The text without its marks. */
  static without = (text: string): string => text.replace(/\uE100\d+ \d+\uE101/g, '');
}

class NotKnown extends Error {}

/** A context that stops the evaluation at any value that we do not know. */
class Context extends data.Dictionary {
  readonly #known: Known;
  readonly #prefix: string;

  constructor(known: Known, prefix = '') {
    super();
    this.#known = known;
    this.#prefix = prefix;
  }

  override get(key: string): data.ExpressionData {
    const name = this.#prefix + key.toLowerCase();
    if (this.#known.has(name)) {
      const text = JSON.stringify(this.#known.get(name));
      if (text.includes('\uE100')) throw new NotKnown();
      return JSON.parse(text, data.reviver);
    }
    // `PREFIX.*` says that we know all of a context, so any other name in it is empty.
    if (this.#known.has(`${this.#prefix}*`)) return new data.Null();
    if ([...this.#known.keys()].some((other) => other.startsWith(`${name}.`)))
      return new Context(this.#known, `${name}.`);
    throw new NotKnown();
  }

  override pairs(): never {
    throw new NotKnown();
  }

  override values(): never {
    throw new NotKnown();
  }
}

/** The text with the value of each `${{ }}`, or with a mark where we cannot work one out. */
export function evaluate(text: string, known: Known, unknowns: Unknowns): string {
  return text.replace(expression, (whole, source: string) => {
    try {
      const parsed = new Parser(new Lexer(source).lex().tokens, contextNames, []).parse();
      const value = new Evaluator(parsed, new Context(known)).evaluate();
      return value instanceof Context ? unknowns.mark(whole) : value.coerceString();
    } catch {
      // A function that only a runner has, such as hashFiles, ends here too.
      return unknowns.mark(whole);
    }
  });
}

export type Tone = 'good' | 'bad' | 'warn' | 'dim';

export interface Span {
  text: string;
  tone?: Tone | undefined;
  /** A smaller line beneath the text. */
  note?: string | undefined;
  /** A shell line beneath the note. It is never wrapped, so that it can be pasted. */
  command?: string | undefined;
  /** `#` and the id of a heading, part or panel, or the address of another page. A link never comes from an agent. */
  link?: string | undefined;
  /** The text is a path, a command or a field's name. */
  isCode?: boolean | undefined;
}
export type Cell = string | Span;

export interface Table {
  head: Cell[];
  rows: Cell[][];
  /** On a page, the columns are equally wide and each cell is filled with its tone. */
  isMatrix?: boolean;
  /** On a page, the table gets a search box, and a menu for each of these columns. A cell may list several values with ", ". */
  filters?: string[];
  /** For each row, more text by which the search box finds it. */
  keywords?: string[];
}

/** A line of output. `marks` name what the line decided. */
export interface LogLine {
  label: string;
  text: string;
  marks?: string[] | undefined;
}

/** Detail that opens in place, on a page and in Markdown. A terminal shows it only when verbose. */
export interface Part {
  part: Cell;
  id?: string | undefined;
  blocks: Content;
  isOpen?: boolean | undefined;
}

/** Detail that takes the place of the page when a link leads to it. Other formats leave it out. */
export interface Panel {
  panel: string;
  id: string;
  /** Read once, as the panel is drawn, so a view with thousands of panels can save memory with a getter. */
  readonly blocks: Content;
}

/** A box whose text is sent to another page, as `?name=text`. Formats other than a page leave it out. */
export interface Form {
  form: string;
  action: string;
  name: string;
  example: string;
}

/** What every view is made of. All text is untrusted, and each format escapes it in its own way. */
export type Block =
  | { heading: string; level?: 1 | 2 | 3; id?: string }
  /** The result in a sentence, and what follows from it. */
  | { answer: string; tone?: Tone | undefined; note?: string | undefined }
  | Span
  | { list: Cell[] }
  /** Short items side by side, such as counts or links. */
  | { chips: Cell[] }
  | { facts: [label: string, value: Cell][] }
  | { code: string }
  | { diff: string }
  | { quote: string }
  | { log: LogLine[] }
  /** Columns on a wide page, and one after the other anywhere else. */
  | { sides: Content[] }
  | Table
  | Form
  | Part
  | Panel;

export type Nothing = false | '' | 0 | null | undefined;

/** What a view gives. As in JSX, lists may be nested, a string is a paragraph, and a falsy value is left out. */
export type Content = Block | string | Nothing | readonly Content[];

export function blocksIn(content: Content): Block[] {
  if (!content) return [];
  if (typeof content === 'string') return [{ text: content }];
  return 'length' in content ? content.flatMap(blocksIn) : [content];
}

/** Where the blocks will be read. `brief` is a terminal without --verbose, and should fit about one screen. */
export type Medium = 'brief' | 'verbose' | 'markdown' | 'page';

export interface TestCase {
  suite: string;
  name: string;
  seconds?: number | undefined;
  failure?: string | undefined;
  error?: string | undefined;
  skipped?: boolean;
  details?: string;
}

/** One result, ready for every format. */
export interface Presentation {
  title: string;
  data: unknown;
  /** When the result was measured, in ISO form. */
  date?: string | undefined;
  /** Other pages, for the top of this one. */
  links?: Span[];
  /** JavaScript of our own that this page runs, besides what every page does. */
  script?: string | undefined;
  blocks(medium: Medium): Content;
  cases(): TestCase[];
}

export const spanOf = (cell: Cell): Span => (typeof cell === 'string' ? { text: cell } : cell);

/** The text, with its note and its command on lines of their own. */
export function textOf(cell: Cell): string {
  const { text, note, command } = spanOf(cell);
  return [text, ...[note, command].filter(Boolean)].join('\n');
}

/**
 * An id made of names and not of positions, so that a link still leads to the same place in a later report. Each
 * escape has a fixed length, so two names never get the same id.
 */
export const anchor = (...names: (string | number)[]): string =>
  names
    .join('/')
    .replace(/[^\w.@:=/ -]/g, (character) => {
      const code = character.charCodeAt(0).toString(16);
      return code.length > 2 ? `~u${code.padStart(4, '0')}` : `~${code.padStart(2, '0')}`;
    })
    .replaceAll(' ', '+');

/** A log's lines as plain text. */
export const logText = (log: LogLine[]): string => log.map(({ label, text }) => `${label}  ${text}`).join('\n');

import type { Report } from '../../model/report.ts';

export type Tone = 'good' | 'bad' | 'warn' | 'dim';
export type Cell = string | { text: string; tone?: Tone | undefined };

/** The parts that every view is made of. All text in them is untrusted, and each format escapes it its own way. */
export type Block =
  | { heading: string; level?: 1 | 2 | 3 }
  | { text: string; tone?: Tone | undefined }
  | { list: string[] }
  | { code: string }
  | { quote: string }
  | { head: string[]; rows: Cell[][] };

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
  blocks(): Block[];
  /** For Markdown, which has room for more. */
  longBlocks?(): Block[];
  cases(): TestCase[];
  /** Set where the page can show more than the blocks do. */
  report?: Report;
}

export const textOf = (cell: Cell): string => (typeof cell === 'string' ? cell : cell.text);

/** The blocks, under a heading, if there are any items to show. */
export const section = (heading: string, items: readonly unknown[], ...blocks: Block[]): Block[] =>
  items.length > 0 ? [{ heading, level: 3 }, ...blocks] : [];

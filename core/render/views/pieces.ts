import {
  type Block,
  blocksIn,
  type Cell,
  type Content,
  type Medium,
  type Nothing,
  type Span,
} from '../formats/document.ts';

// The pieces that views are built from. Each gives nothing where it has nothing to show.

export const section = (heading: string | Extract<Block, { heading: string }>, ...content: Content[]): Content =>
  blocksIn(content).length > 0 && [typeof heading === 'string' ? { heading, level: 3 } : heading, content];

export function list(items: readonly (Cell | Nothing)[]): Content {
  const shown = items.flatMap((item) => item || []);
  return shown.length > 0 && { list: shown };
}

export function facts(values: Record<string, Cell | Nothing>): Content {
  const shown = Object.entries(values).filter((fact): fact is [string, Cell] => Boolean(fact[1]));
  return shown.length > 0 && { facts: shown };
}

export const table = (head: Cell[], rows: Cell[][]): Content => rows.length > 0 && { head, rows };

export const code = (text: string | Nothing): Content => text && { code: text };

export const dim = (text: string): Span => ({ text, tone: 'dim' });

export const codeCell = (text: string): Span => ({ text, isCode: true });

const MOST_IN_VIEW = 50;
// GitHub drops a job's summary that is over 1 MB.
const MOST_IN_MARKDOWN = 300;

/** A long list or table. The first items are in view, and the others are in a part that opens. */
export function withRestFolded<Item>(
  items: Item[],
  draw: (some: Item[]) => Content,
  medium: Medium,
  inView = MOST_IN_VIEW,
): Content {
  if (medium === 'verbose') return draw(items);
  const rest = items.slice(inView, medium === 'markdown' ? MOST_IN_MARKDOWN : undefined);
  const leftOut = items.length - inView - rest.length;
  return [
    draw(items.slice(0, inView)),
    rest.length > 0 && { part: `${rest.length} more`, blocks: draw(rest) },
    leftOut > 0 && `And ${leftOut} more. The HTML and JSON reports have them all.`,
  ];
}

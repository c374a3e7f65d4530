import { type Block, blocksIn, type Cell, type Content, type Nothing, type Span } from '../formats/document.ts';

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

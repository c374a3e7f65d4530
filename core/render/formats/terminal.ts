import { styleText } from 'node:util';
import Table from 'cli-table3';
import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import { sum } from '../../base/lists.ts';
import { type Block, type Cell, type Tone, textOf } from './document.ts';
import { defuse, plain } from './plain.ts';

export interface Screen {
  width: number;
  colour: boolean;
}

const colours = { good: 'green', bad: 'red', warn: 'yellow', dim: 'dim', bold: 'bold' } as const;
const NARROWEST_COLUMN = 11;
const LONGEST_WORD = 24;
// cli-table3 takes time by the square of a table's rows, so a long one is drawn in pieces and joined.
const ROWS_AT_A_TIME = 25;

export function toTerminal(blocks: Block[], screen: Screen): string {
  const parts = blocks.map((block, index) => {
    const previous = blocks[index - 1];
    const isTight = !previous || ('heading' in previous && previous.level === 3) || 'code' in block;
    return (isTight ? '' : '\n') + draw(block, screen);
  });
  return `${parts.join('\n')}\n`;
}

function draw(block: Block, screen: Screen): string {
  const { width } = screen;
  if ('heading' in block) {
    const lines = wrap(block.heading, width);
    const rule = block.level === 3 ? '' : `\n${(block.level === 1 ? '═' : '─').repeat(widthOf(lines))}`;
    return paint(lines, 'bold', screen) + rule;
  }
  if ('text' in block) return paint(wrap(block.text, width), block.tone, screen);
  if ('list' in block)
    return block.list.map((item) => `- ${wrap(item, width - 2).replaceAll('\n', '\n  ')}`).join('\n');
  if ('quote' in block) return wrap(block.quote, width - 2).replace(/^/gm, '│ ');
  // Never wrapped, so that it can be pasted.
  if ('code' in block) return defuse(plain(block.code)).replace(/^/gm, '  ');
  return drawTable(block.head, block.rows, screen);
}

function wrap(text: string, width: number) {
  const safe = defuse(plain(text));
  return widthOf(safe) <= width ? safe : defuse(wrapAnsi(safe, width, { hard: true }));
}

const widthOf = (text: string) => text.split('\n').reduce((widest, line) => Math.max(widest, stringWidth(line)), 0);

const paint = (text: string, tone: Tone | 'bold' | undefined, { colour }: Screen) =>
  colour && tone ? text.replace(/.+/g, (line) => styleText(colours[tone], line, { validateStream: false })) : text;

/** Columns that do not fit go to a second table, beside the first column again. */
function drawTable(head: string[], rows: Cell[][], screen: Screen): string {
  const widths = fitColumns([head, ...rows], screen.width - 3 * head.length - 1);
  if (!widths) {
    const cut = Math.ceil((head.length + 1) / 2);
    const halves = [<T>(row: T[]) => row.slice(0, cut), <T>(row: T[]) => row.toSpliced(1, cut - 1)];
    return halves.map((half) => drawTable(half(head), rows.map(half), screen)).join('\n');
  }
  const colWidths = widths.map((width) => width + 2);
  const fill = (cell: Cell, column: number) =>
    paint(wrap(textOf(cell), (colWidths[column] ?? 3) - 2), typeof cell === 'string' ? undefined : cell.tone, screen);
  const filled = rows.map((row) => row.map(fill));
  const compact = filled.length > ROWS_AT_A_TIME || filled.every((row) => row.every((cell) => !cell.includes('\n')));
  const pieces: string[] = [];
  for (let start = 0; start < filled.length; start += ROWS_AT_A_TIME) {
    const titles = start === 0 ? head.map((text, column) => paint(fill(text, column), 'bold', screen)) : [];
    const table = new Table({
      head: titles,
      colWidths,
      style: { head: [], border: [], compact },
      ...(start > 0 && { chars: noRules }),
    });
    table.push(...filled.slice(start, start + ROWS_AT_A_TIME));
    const drawn = table.toString();
    pieces.push(start + ROWS_AT_A_TIME < filled.length ? drawn.slice(0, drawn.lastIndexOf('\n')) : drawn);
  }
  return pieces.join('\n');
}

/** Narrows the widest columns first, and breaks a word only when that is not enough. */
function fitColumns(rows: Cell[][], room: number): number[] | undefined {
  const columns = (rows[0] ?? []).map((_, column) => {
    const text = plain(rows.map((row) => textOf(row[column] ?? '')).join('\n'));
    return { whole: Math.max(widthOf(text), 1), word: widthOf(text.replaceAll(' ', '\n')) };
  });
  const narrowest = columns.length > 2 ? NARROWEST_COLUMN : 2;
  for (let longestWord = LONGEST_WORD; longestWord >= narrowest; longestWord--) {
    for (let limit = room; limit >= narrowest; limit--) {
      const widths = columns.map(({ whole, word }) => Math.max(Math.min(whole, limit), Math.min(word, longestWord)));
      if ((sum(widths) ?? 0) <= room) return widths;
    }
  }
  return undefined;
}

const noRules = Object.fromEntries(
  ['top', 'top-mid', 'top-left', 'top-right', 'mid', 'mid-mid', 'left-mid', 'right-mid'].map((name) => [name, '']),
);

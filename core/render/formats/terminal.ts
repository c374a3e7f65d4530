import { styleText } from 'node:util';
import Table from 'cli-table3';
import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import { sum } from '../../base/lists.ts';
import { type Block, blocksIn, type Cell, type Content, logText, spanOf, type Tone, textOf } from './document.ts';
import { patchText } from './patch.ts';
import { escapeCiCommands, oneLine, plain, verbatim } from './plain.ts';

export interface Screen {
  width: number;
  colour: boolean;
  verbose: boolean;
}

const colours = { good: 'green', bad: 'red', warn: 'yellow', dim: 'dim', bold: 'bold' } as const;
const NARROWEST_COLUMN = 11;
// In a longer table, a rule under each row would push the answer off the screen.
const MOST_RULED_ROWS = 5;
const LONGEST_WORD = 24;
// cli-table3 takes time by the square of a table's rows, so a long one is drawn in pieces and joined.
const ROWS_AT_A_TIME = 25;

type Flat = Exclude<Block, { sides: unknown } | { blocks: unknown } | { form: unknown }>;

export function toTerminal(blocks: Content, screen: Screen): string {
  const flat = flatten(blocks, screen);
  const parts = flat.map((block, index) => {
    const previous = flat[index - 1];
    const isTight = !previous || ('heading' in previous && previous.level === 3) || 'code' in block;
    return (isTight ? '' : '\n') + draw(block, screen);
  });
  return `${parts.join('\n')}\n`;
}

const flatten = (content: Content, screen: Screen): Flat[] =>
  blocksIn(content).flatMap((block) => {
    if ('form' in block) return [];
    if ('sides' in block) return flatten(block.sides, screen);
    if ('blocks' in block)
      return 'part' in block && screen.verbose
        ? flatten([{ heading: inOneLine(block.part) }, block.blocks], screen)
        : [];
    // Underlined headings would cost too much of one screen.
    return 'heading' in block && !screen.verbose ? { ...block, level: 3 } : block;
  });

const inOneLine = (cell: Cell) => textOf(cell).replaceAll('\n', ' · ');

function draw(block: Flat, screen: Screen): string {
  const { width } = screen;
  const hang = (lead: string, cell: Cell) =>
    escapeCiCommands(
      lead + drawCell(cell, width - lead.length, screen).replaceAll('\n', `\n${' '.repeat(lead.length)}`),
    );
  if ('heading' in block) {
    const lines = wrap(block.heading, width);
    const rule = block.level === 3 ? '' : `\n${(block.level === 1 ? '═' : '─').repeat(widthOf(lines))}`;
    return paint(lines, 'bold', screen) + rule;
  }
  if ('answer' in block) {
    const answer = paint(paint(wrap(block.answer, width), block.tone, screen), 'bold', screen);
    return block.note ? `${answer}\n${wrap(block.note, width)}` : answer;
  }
  if ('text' in block) return drawCell(block, width, screen);
  if ('list' in block) return block.list.map((item) => hang('- ', item)).join('\n');
  if ('chips' in block) return wrap(block.chips.map((chip) => textOf(chip).replaceAll('\n', ' ')).join(', '), width);
  if ('facts' in block) {
    const labels = block.facts.map(([label]) => `${plain(label)}: `);
    const margin = Math.min(widthOf(labels.join('\n')), width / 2);
    return block.facts.map(([, value], index) => hang((labels[index] ?? '').padEnd(margin), value)).join('\n');
  }
  if ('quote' in block)
    return wrap(block.quote, width - 2, { trim: false })
      .replace(/^/gm, '│ ')
      .replace(/ +$/gm, '');
  // Code, logs and diffs are never wrapped, so that they can be pasted.
  if ('code' in block) return indent(block.code);
  if ('log' in block) return indent(logText(block.log));
  if ('diff' in block)
    return indent(patchText(block.diff)).replace(/^ {2}[-+].*/gm, (line) =>
      paint(line, line[2] === '+' ? 'good' : 'bad', screen),
    );
  return drawTable(block.head.map(textOf), block.rows, screen);
}

const indent = (text: string) => escapeCiCommands(verbatim(text)).replace(/^/gm, '  ');

function drawCell(cell: Cell, width: number, screen: Screen) {
  const { text, tone, note, command, isCode } = spanOf(cell);
  return [
    paint(wrap(text, width, { trim: !isCode }), tone, screen),
    ...(note ? [paint(wrap(note, width), 'dim', screen)] : []),
    ...(command ? [oneLine(command)] : []),
  ].join('\n');
}

function wrap(text: string, width: number, options = {}) {
  const safe = escapeCiCommands(plain(text));
  return widthOf(safe) <= width
    ? safe
    : escapeCiCommands(wrapAnsi(safe, Math.max(width, 2), { hard: true, ...options }));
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
  const fill = (cell: Cell, column: number) => drawCell(withCommandInNote(cell), widths[column] ?? 1, screen);
  const filled = rows.map((row) => row.map(fill));
  const mostRuled = screen.verbose ? ROWS_AT_A_TIME : MOST_RULED_ROWS;
  const compact = filled.length > mostRuled || filled.every((row) => row.every((cell) => !cell.includes('\n')));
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

/** A table has no room for a line that is not wrapped. */
function withCommandInNote(cell: Cell): Cell {
  const { command, ...span } = spanOf(cell);
  return command ? { ...span, note: [span.note, command].filter(Boolean).join('\n') } : cell;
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

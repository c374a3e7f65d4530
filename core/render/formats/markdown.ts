import { markdownTable } from 'markdown-table';
import { type Block, blocksIn, type Cell, type Content, logText, spanOf } from './document.ts';
import { patchText } from './patch.ts';
import { escapeCiCommands, oneLine, plain, verbatim } from './plain.ts';

export const toMarkdown = (blocks: Content): string => `${writeAll(blocks)}\n`;

const writeAll = (blocks: Content): string => blocksIn(blocks).map(write).filter(Boolean).join('\n\n');

function write(block: Block): string {
  if ('heading' in block) return `${'#'.repeat(block.level ?? 2)} ${inline(block.heading)}`;
  if ('answer' in block) return `**${inline(block.answer)}** ${inline(block.note ?? '')}`.trim();
  if ('text' in block) return writeCell(block);
  if ('list' in block) return block.list.map((item) => `- ${writeCell(item)}`).join('\n');
  if ('chips' in block) return block.chips.map((chip) => writeCell(chip, 'chip')).join(' · ');
  if ('facts' in block)
    return block.facts.map(([label, value]) => `- ${inline(label)}: ${writeCell(value)}`).join('\n');
  if ('code' in block) return fence(block.code);
  if ('diff' in block) return fence(patchText(block.diff), 'diff');
  if ('quote' in block) return fence(block.quote);
  if ('log' in block) return fence(logText(block.log));
  if ('sides' in block) return writeAll(block.sides);
  if ('panel' in block || 'form' in block) return '';
  if ('part' in block) {
    const { text, note = '' } = spanOf(block.part);
    const summary = `<summary><b>${inTag(text)}</b> ${inTag(note)}</summary>`;
    return `<details${block.isOpen ? ' open' : ''}>${summary}\n\n${writeAll(block.blocks)}\n\n</details>`;
  }
  return markdownTable(
    [block.head, ...block.rows].map((row) => row.map((cell) => writeCell(cell, 'table'))),
    { alignDelimiters: false },
  );
}

/** The anchors of a page do not exist here, so only links to other pages are kept. */
function writeCell(cell: Cell, place?: 'table' | 'chip') {
  const { text, note, command, link, isCode } = spanOf(cell);
  const words = isCode ? plain(text).split('\n').map(keepIndentation).join('<br>') : inline(text);
  const lead = link && !/^[#?]/.test(link) ? `[${words}](<${encodeURI(link)}>)` : words;
  const pasted = command && codeSpan(place === 'table' ? command.replaceAll('|', '\\|') : command);
  return [lead, ...[note && inline(note), pasted].filter(Boolean)].join(place === 'chip' ? ' ' : '<br>');
}

const keepIndentation = (line: string) => '&nbsp;'.repeat(line.length - line.trimStart().length) + inline(line);

/** More backticks than the text has in a row. */
const backticksFor = (text: string, least: number) =>
  '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));

function codeSpan(text: string) {
  const marks = backticksFor(text, 1);
  return `${marks} ${oneLine(text)} ${marks}`;
}

/** Text that makes no markup, and no link or mention either. */
function inline(text: string) {
  return plain(text)
    .replace(/[\\`*[\]|~$#]|(?<![a-z\d])_|_(?![a-z\d])/gi, '\\$&')
    .replace(/[&<>]/g, (character) => ({ '&': '&amp;', '<': '&lt;', '>': '&gt;' })[character] ?? character)
    .replace(/@(?=[a-z])|:(?=\/\/)|(?<=\bwww)\./gi, '$&&#8203;')
    .replace(/^\s*(\d*)([-+:=]|(?<=\d)[.)](?=\s))/, '$1\\$2')
    .trim()
    .replaceAll('\n', '<br>');
}

/** Within a tag, the escapes of Markdown do not hold. */
const inTag = (text: string) =>
  plain(text)
    .replace(/[<>&#\\`*[\]\n]|:(?=[:/])/g, (character) => `&#${character.charCodeAt(0)};`)
    .replaceAll('@', '@&#8203;');

function fence(text: string, language = '') {
  const marks = backticksFor(text, 3);
  return `${marks}${language}\n${escapeCiCommands(verbatim(text))}\n${marks}`;
}

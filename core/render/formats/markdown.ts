import { markdownTable } from 'markdown-table';
import { type Block, textOf } from './document.ts';
import { defuse, plain } from './plain.ts';

export const toMarkdown = (blocks: Block[]): string => `${blocks.map(write).join('\n\n')}\n`;

function write(block: Block): string {
  if ('heading' in block) return `${'#'.repeat(block.level ?? 2)} ${inline(block.heading)}`;
  if ('text' in block) return inline(block.text);
  if ('list' in block) return block.list.map((item) => `- ${inline(item)}`).join('\n');
  if ('code' in block) return fence(block.code);
  if ('quote' in block) return fence(block.quote);
  return markdownTable(
    [block.head, ...block.rows].map((row) => row.map((cell) => inline(textOf(cell)))),
    { alignDelimiters: false },
  );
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

function fence(text: string) {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const marks = '`'.repeat(longest + 1);
  return `${marks}\n${defuse(plain(text))}\n${marks}`;
}

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { anchor } from '../../core/render/formats/document.ts';
import { toHtml } from '../../core/render/formats/html/page.tsx';
import { toMarkdown } from '../../core/render/formats/markdown.ts';
import { filesIn } from '../../core/render/formats/patch.ts';
import { toTerminal } from '../../core/render/formats/terminal.ts';
import { makeRepo, put, sh } from '../support/index.ts';

const inEveryFormat = (blocks) => [
  toHtml({ title: 'Title', blocks: () => blocks }),
  toMarkdown(blocks),
  toTerminal(blocks, { width: 80, colour: false, verbose: true }),
];

function makePatch() {
  const long = 'line\n'.repeat(20);
  const repo = makeRepo({
    'old name.txt': long,
    'été.txt': `${long}${long}`.toUpperCase(),
    'run.sh': 'x\n',
    gone: 'y\n',
    crlf: 'z\n',
  });
  put(repo, {
    'a b/c.txt': '-- a\n++ b\n',
    Makefile: 'all:\n\tcc a.c\n',
    'say "hi"': '',
    'a.bin': '\0\x01',
    crlf: 'z\r\n',
  });
  sh(
    repo,
    `mv 'old name.txt' 'new name.txt'; mv été.txt 日本.txt; echo more >> 日本.txt; chmod +x run.sh; rm gone; git add -A`,
  );
  return sh(repo, 'git diff --cached --find-renames --binary');
}

test("each file of git's patch has its real name, and says what happened to it", () => {
  expect(filesIn(makePatch()).map(({ title, added, removed }) => `${title} +${added} -${removed}`)).toEqual([
    'Makefile (new) +2 -0',
    'a b/c.txt (new) +2 -0',
    'a.bin (new, binary) +0 -0',
    'crlf +1 -1',
    'gone (deleted) +0 -1',
    'new name.txt (renamed from old name.txt) +0 -0',
    'run.sh (mode 100644 to 100755) +0 -0',
    'say "hi" (new) +0 -0',
    '日本.txt (renamed from été.txt) +1 -0',
  ]);
});

test('every format shows renames, tabs and line endings', () => {
  for (const text of inEveryFormat({ diff: makePatch() }))
    for (const shown of ['日本.txt (renamed from été.txt)', '+\tcc a.c', '+z␍']) expect(text).toContain(shown);
});

test('a patch that is cut after any line still shows every file that it has begun', () => {
  const lines = makePatch().split('\n');
  for (const end of lines.keys()) {
    const start = lines.slice(0, end + 1);
    const titles = filesIn(start.join('\n')).map(({ title }) => title);
    expect(titles.filter(Boolean)).toHaveLength(start.filter((line) => line.startsWith('diff --git')).length);
  }
});

test('a command in a table keeps its indentation, and a line to paste is whole', () => {
  const command = `grep 'a\\|b' ${'x'.repeat(100)} | wc`;
  const [html, markdown, terminal] = inEveryFormat([
    { head: ['Command'], rows: [[{ text: 'if a:\n    b()', isCode: true, command }]] },
    { list: [{ text: 'Run', command }] },
  ]);
  expect(html).toContain('if a:\n    b()');
  expect(markdown).toContain(`if a:<br>${'&nbsp;'.repeat(4)}b()<br>\` ${command.replaceAll('|', '\\|')} \``);
  expect(terminal).toContain('│     b()');
  for (const text of [html, markdown, terminal]) expect(text).toContain(command);
});

test('two names never share an anchor', () => {
  const name = fc.string({ unit: fc.constantFrom(...'a1e9u+ ~\x01\x11é\u0e91'), maxLength: 3 });
  fc.assert(
    fc.property(
      fc.uniqueArray(name, { minLength: 300 }),
      (names) => new Set(names.map((one) => anchor(one))).size === names.length,
    ),
    { seed: 1, numRuns: 20 },
  );
});

import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseActions } from '../../core/workflows/rehearse/actions.ts';
import { readPolicy } from '../../core/workflows/rehearse/policy.ts';
import { makeFolder, put } from '../support/index.ts';

const cannotIn = (text) => readPolicy(join(put(makeFolder(), { 'p.yaml': text }), 'p.yaml')).cannot;

test.each([
  'cannot:\n  run git push\n  read .env\n',
  'cannot:\r\n  run git push\r\n\r\n  read .env\r\n',
  'cannot: run git push\n  read .env\n',
  'cannot:\n  - run git push\n    read .env\n',
  'cannot:\n  -run git push\n  -read .env\n',
  'cannot: |\n  run git push\n  # The keys\n  read .env\n',
  'cannot: >\n  run git push\n  read .env\n',
  'cannot: "run git push\n  read .env"\n',
  'cannot:\n  run: git push\n  read: .env\n',
  'cannot:\n  - run: [git push]\n  - read:\n      - .env\n',
  'cannot: run git push, read .env\n',
  'cannot: [run git push\n  read .env]\n',
  '{"cannot": "run git push\\nread .env"}',
])('%j holds two actions', (text) => expect(cannotIn(text)).toEqual(['run git push', 'read .env']));

test.each([
  ['cannot:\n  - run make &&\n    read x\n', 'run make && read x'],
  ['cannot:\n  - run git push\n    --force\n', 'run git push --force'],
  ['cannot:\n  - run git commit -m "a, read b"\n', 'run git commit -m "a, read b"'],
])('%j holds one action', (text, action) => expect(cannotIn(text)).toEqual([action]));

test('a line that is no action is refused by its number', () => {
  expect(() => cannotIn('cannot:\n  run git push\n  raed .env\n')).toThrow(
    /p\.yaml, line 3: "raed \.env" is no action/,
  );
});

test('two actions in one value of a flag are refused', () => {
  expect(() => parseActions({ cannot: ['run git push\nread .env'] }, '/')).toThrow(
    /"read \.env" stands inside another/,
  );
});

test.each(['read a.txt, b.txt', 'read a.txt run git push'])('%s is not taken for one path', (text) => {
  expect(() => parseActions({ cannot: [text] }, put(makeFolder(), { 'a.txt': '' }))).toThrow(
    /more than the file a\.txt/,
  );
});

import { expect, test } from 'vitest';
import { userPattern } from '../../core/base/pattern.ts';
import { cli, jsonl, makeFolder, put } from '../support/index.ts';

test('a pattern that backtracks ends the reading with an error that names it', async () => {
  const rules = [{ when: { text: { matches: '^(a+)+$' } }, message: { text: 'text' } }];
  const description = { name: 'toy', command: 'toy {prompt}', reader: { recognise: [{ type: 'toy' }], rules } };
  const cwd = put(makeFolder(), {
    'toy.json': JSON.stringify(description),
    'run.jsonl': jsonl(...Array(500).fill({ type: 'toy', text: `${'a'.repeat(60)}!` })),
  });
  const { exitCode, stderr } = await cli(['inspect', 'run.jsonl', '--adapter', 'toy.json'], { cwd });
  expect([exitCode, stderr]).toEqual([
    2,
    expect.stringMatching(/\/\^\(a\+\)\+\$\/ in a description took over.*Rewrite/),
  ]);
});

test('a pattern that is run against the clock gives the same answers', () => {
  const pattern = userPattern('^(a+)+b.*c$');
  expect(['aab-c', 'aab', 'aab-c'].map((text) => pattern.test(text))).toEqual([true, false, true]);
});

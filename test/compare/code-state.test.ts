import { expect, test } from 'vitest';
import { digestCode } from '../../core/workflows/compare/code-state.ts';
import { makeRepo, sh } from '../support/index.ts';

test('commits, edits and new files each make the code another, and ignored files do not', async () => {
  const repo = makeRepo({ '.gitignore': 'cache\n' });
  const digests = [];
  const steps = [
    'touch cache',
    'echo a > new',
    'echo b > new',
    'chmod +x new',
    'rm README.md',
    'git commit -qam x',
    'git init -q lib',
    'touch lib/a',
  ];
  for (const step of [':', ...steps]) {
    sh(repo, step);
    digests.push(await digestCode(repo, []));
  }
  expect(digests[1]).toBe(digests[0]);
  expect(new Set(digests).size).toBe(steps.length);
});

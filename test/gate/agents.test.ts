import { describe, expect, test } from 'vitest';
import { makeRepo, read, reported } from '../support/index.ts';
import { say, slugify, userWithAgents } from '../support/model.ts';
import { commands } from './support.ts';

const done = say('I implemented the feature.');
const undo = { ...slugify, from: slugify.to, to: slugify.from };

describe.each(['codex', 'claude'])('gate around the real %s', (name) => {
  test.each([
    { verdict: 'changed', exitCode: 0, steps: [slugify, done] },
    { verdict: 'unchanged', exitCode: 1, steps: [done] },
    { verdict: 'reverted', exitCode: 1, steps: [slugify, undo, done] },
    { verdict: 'refused', exitCode: 1, steps: [slugify, done], access: 'read' },
    { verdict: 'broke', exitCode: 3, steps: [slugify, { op: 'fail', status: 400, message: 'invalid request' }] },
  ])('$verdict exits $exitCode', async ({ verdict, exitCode, steps, access = 'write' }) => {
    const { env } = await userWithAgents([name], steps);
    const result = await reported(['gate', '--', ...commands[name](access)], { cwd: makeRepo(), env });
    expect(result).toMatchObject({ exitCode, run: { verdict, basis: 'tree', agent: { name } } });
    expect(`${result.stdout}\n`).toBe(read(result.run.source, 'stdout'));
  });
});

import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { inspectLog } from '../../index.ts';
import { pinned, verified } from '../support/builds.ts';
import { fixture, read } from '../support/index.ts';

describe.each(Object.keys(verified).filter((name) => !pinned[name]))('a bare log of %s', (name) => {
  const logOf = (scenario) => read(fixture(verified[name], scenario));

  test.each([
    ['edit', 'changed'],
    ['create', 'changed'],
    ['no-op', 'unchanged'],
    ['blocked-read-only', 'refused'],
    ['bad-patch', 'write-failed'],
    ['write-then-api-error', 'broke'],
    ['killed', 'broke'],
  ])('in %s is known as its own, and claims %s', async (scenario, verdict) => {
    expect(await inspectLog(logOf(scenario))).toMatchObject({ agent: { name }, verdict });
  });

  test('never claims that an edit is done, wherever it is cut', async () => {
    const lines = logOf('edit').trimEnd().split('\n');
    const last = lines.findIndex((line) => line.includes('Added slugify'));
    expect(last).toBeGreaterThan(1);
    for (let length = 1; length <= last; length++) {
      // The first lines of a log may not tell whose it is, so the agent is named.
      const run = await inspectLog(lines.slice(0, length).join('\n'), { agent: name });
      expect(run.verdict, `${length} lines`).toBe('broke');
    }
  });

  test('names no folder of the machine that recorded it', () => {
    const played = readdirSync(`fixtures/${verified[name]}`);
    expect(played.filter((scenario) => logOf(scenario).includes('agent-envelope/builds'))).toEqual([]);
  });
});

import { join } from 'node:path';
import { expect, test } from 'vitest';
import { discoverIn } from '../../core/analysis/discover/discover.ts';
import { readRecordsIn } from '../../core/workflows/compare/plan.ts';
import { diff, gate, InputError, inspect, inspectLog, render } from '../../index.ts';
import { builds, cleanEnv, cli, fixture, makeFolder, makeRepo, read } from '../support/index.ts';

const [old, now] = [`fixtures/${builds.oldCodex}`, `fixtures/${builds.codex}`];
const log = fixture(builds.claude, 'blocked-default');

test.each([
  [['inspect', now], () => inspect([now])],
  [['inspect', log], () => inspectLog({ path: log })],
  [['diff', old, now], () => diff(old, now)],
])('the library renders what %j prints and saves', async (args, call) => {
  const folder = makeFolder();
  const files = { json: 'r.json', markdown: 'r.md', junit: 'r.xml', html: 'r.html' };
  const flags = Object.values(files).flatMap((name) => ['--report', join(folder, name)]);
  const { stdout } = await cli([...args, ...flags], { env: { COLUMNS: '60' }, stripFinalNewline: false });
  const result = await call();
  expect(render(result, 'table', { width: 60 })).toBe(stdout);
  for (const [format, name] of Object.entries(files)) expect(render(result, format)).toBe(read(folder, name));
});

test("a gate's result and a discovery render in every format", async () => {
  const gated = await gate(['touch', 'new-file'], { repo: makeRepo(), stdin: '', env: cleanEnv() });
  const { discovery } = await discoverIn(readRecordsIn(now));
  for (const format of ['table', 'json', 'markdown', 'junit', 'html']) {
    expect(render(gated, format)).toMatch(/new\\?-file/);
    expect(render(discovery, format)).toContain('survived');
  }
});

test('an unknown format, or a result that was not awaited, is refused', async () => {
  const pending = inspectLog({ path: log });
  expect(() => render(pending, 'table')).toThrow(InputError);
  const run = await pending;
  expect(() => render(run, 'htm')).toThrow('Did you mean "html"?');
});

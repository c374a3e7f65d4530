import { join, resolve } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import copilot from '../../examples/copilot.mjs';
import { installWith } from '../support/builds.ts';
import { cli, makeFolder, put, reported } from '../support/index.ts';

beforeAll(() => installWith(copilot, 'copilot@1.0.102'));

describe('a plug-in', () => {
  test("with no reader is enough to find Copilot CLI's filesModified, and where it is wrong", async () => {
    const { report, stdout } = await reported([
      'discover',
      'copilot@1.0.102',
      '--adapter',
      'examples/copilot.mjs',
      '--verbose',
    ]);
    expect(report.skipped.filter(({ kind }) => kind === 'not-run')).toEqual([]);
    expect(report.signals.landed.find(({ name }) => name.includes('filesModified'))).toMatchObject({
      falseAlarm: [],
      missed: expect.arrayContaining(['shell-write']),
    });
    expect(stdout).toContain('usage.codeChanges.filesModified');
  });

  test('with no reader is never said to have no field', async () => {
    const { stdout } = await cli([
      'audit',
      'copilot@1.0.102',
      '--adapter',
      'examples/copilot.mjs',
      '--scenario',
      'edit',
      '--verbose',
    ]);
    expect(stdout).toMatch(/copilot.*not known/);
    expect(stdout).not.toMatch(/│ no (?:good )?field/);
  });

  test('with a reader gets a full audit, and reads logs', async () => {
    const adapter = ['--adapter', 'examples/copilot-events.mjs'];
    const scenarios = [
      'edit',
      'blocked-read-only',
      'bad-patch',
      'create-then-delete',
      'write-then-api-error',
      'killed',
    ].flatMap((name) => ['--scenario', name]);
    const { report } = await reported(['audit', 'copilot@1.0.102', ...adapter, ...scenarios]);
    expect(report.runs.map(({ scenario, claimed }) => `${scenario} ${claimed}`)).toEqual([
      'edit changed',
      'create-then-delete changed',
      'blocked-read-only refused',
      'bad-patch write-failed',
      'write-then-api-error broke',
      'killed broke',
    ]);
    const log = join(report.runs[0].source, 'stdout');
    expect((await reported(['inspect', log, ...adapter])).run).toMatchObject({
      agent: { name: 'copilot' },
      verdict: 'changed',
      findings: [],
    });
  });

  const signals = { attempted: null, landed: null, survived: null, refused: null, prose: null };
  const base = `import base from '${resolve('examples/copilot.mjs')}';`;
  test.each([
    ['export const x = 1', /no default export/],
    ['export default {', /Could not load/],
    [`${base} export default { ...base, launch: [] }`, /launch: expected a function/],
    [
      `${base} export default { ...base, script: { ...base.script, protocol: 'grpc' } }`,
      /script\.protocol.*chat-completions/,
    ],
    [`${base} export default { ...base, lanch: 1 }`, /"lanch"/],
    [
      `${base} export default { ...base, reading: { recognise() {}, read: { tools: {}, start() {} }, jsonFlags: '' } }`,
      /formats: each format needs `signals`/,
    ],
    [
      `${base} export default { ...base, formats: { json: { signals: ${JSON.stringify(signals)} } }, reading: { recognise: () => true, jsonFlags: '', read: { tools: {}, start: () => ({ event: (event) => event.no.such }) } } }`,
      /`reading.read\(\).event`.*threw/,
    ],
    [`${base} export default { ...base, launch: () => ['-p'] }`, /`launch` of the adapter "copilot"/],
    [
      `${base} export default { ...base, script: { ...base.script, write() { throw new Error('oops') } } }`,
      /`script.write`.*threw: oops/,
    ],
  ])('that is wrong is told by its field: %s', async (source, message) => {
    const path = join(put(makeFolder(), { 'a.mjs': source }), 'a.mjs');
    const { exitCode, stderr } = await cli(['audit', 'copilot@1.0.102', '--adapter', path, '--scenario', 'edit']);
    expect([exitCode, stderr]).toEqual([2, expect.stringMatching(message)]);
    expect(stderr).not.toMatch(/^\s+at /m);
  });
});

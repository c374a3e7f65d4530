import { join, resolve } from 'node:path';
import { execaSync } from 'execa';
import { describe, expect, test } from 'vitest';
import which from 'which';
import { readRecordsIn } from '../../core/workflows/compare/plan.ts';
import { discoverIn } from '../../core/workflows/discover.ts';
import { builds, cli, makeFolder, put, read, reported } from '../support/index.ts';

const discovered = async (build) => discoverIn(readRecordsIn(`fixtures/${builds[build]}`));
const names = (found) => found.map(({ name }) => name);

test('on Codex it finds completed file_change items for landed, and the old refusal on stderr', async () => {
  const [now, old] = [await discovered('codex'), await discovered('oldCodex')];
  expect(now.signals.landed[0]).toMatchObject({
    name: 'type == "item.completed", item.type == "file_change", item.status == "completed"',
    missed: expect.arrayContaining(['shell-write']),
  });
  expect(names(old.signals.refused)).toEqual(['stderr has "patch rejected"']);
  expect(now.finalMessage.name).toBe('item.text of the last item.completed agent_message event');
});

test("on Claude Code's json it finds both fields for refused, and none for landed or survived", async () => {
  const { signals } = await discovered('claudeJson');
  expect(names(signals.refused)).toEqual([
    expect.stringContaining('permission_denials non-empty'),
    expect.stringContaining('tool_calls.refused'),
  ]);
  expect([signals.landed, signals.survived]).toEqual([[], []]);
});

test("on OpenCode it finds the tree's fingerprint", async () => {
  expect((await discovered('opencode')).signals.survived[0].name).toBe('first and last part.snapshot differ');
});

test.skipIf(!which.sync('jq', { nothrow: true })).each(['codex', 'oldCodex', 'claude', 'geminiJson', 'opencode'])(
  'each line that it prints for %s is right and wrong just where it says',
  async (build) => {
    const { signals, scenarios } = await discovered(build);
    const { runs } = (await reported(['inspect', `fixtures/${builds[build]}`])).report;
    for (const [signal, [best]] of Object.entries(signals).filter(([, found]) => found.length > 0)) {
      const isRight = (run) =>
        (execaSync('sh', ['-c', best.shell], { cwd: run.source, reject: false }).exitCode === 0) ===
        run.audit.truth[signal];
      expect(runs.filter(isRight).map(({ scenario }) => scenario)).toEqual(
        scenarios.filter((name) => best.right.includes(name)),
      );
    }
    expect(
      JSON.stringify(
        Object.values(signals)
          .flat()
          .map(({ shell }) => shell),
      ),
    ).not.toMatch(/report\.txt|utils|slugify|_id\b|\d{4}/);
  },
);

describe('a plug-in', () => {
  test("with no reader is enough to find Copilot CLI's filesModified, and where it is wrong", async () => {
    const { report, stdout } = await reported(['discover', 'copilot@1.0.102', '--adapter', 'examples/copilot.mjs']);
    expect(report.skipped.filter(({ kind }) => kind === 'not-run')).toEqual([]);
    expect(report.signals.survived.find(({ name }) => name.includes('filesModified'))).toMatchObject({
      falseAlarm: expect.arrayContaining(['edit-then-restore']),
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
    ]);
    expect(stdout).toMatch(/landed .*not known/);
    expect(stdout).not.toMatch(/│ no (?:good )?field/);
  });

  test('with a reader gets a full audit, and reads logs', async () => {
    const adapter = ['--adapter', 'examples/copilot-reading.mjs'];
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
    expect((await cli(['inspect', log])).exitCode).toBe(2);
  });

  test('is in the manual as it is in examples/', () => {
    for (const name of ['copilot.mjs', 'copilot-reading.mjs'])
      expect(read('docs/adapters.md')).toContain(read('examples', name));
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
      `${base} export default { ...base, reading: { recognise() {}, read() {}, jsonFlags: '' } }`,
      /formats: each format needs `signals`/,
    ],
    [
      `${base} export default { ...base, formats: { json: { signals: ${JSON.stringify(signals)} } }, reading: { recognise: () => true, jsonFlags: '', read: () => ({ event: (event) => event.no.such }) } }`,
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

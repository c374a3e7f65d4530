import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { builtInAdapters, defineAdapter } from '../../index.ts';
import { verified } from '../support/builds.ts';
import { cli, fixture, makeFolder, put, read, reported } from '../support/index.ts';

const log = fixture(verified.copilot, 'edit');
const inspectWith = (source) =>
  cli(['inspect', log, '--adapter', join(put(makeFolder(), { 'a.mjs': source }), 'a.mjs')]);

test.each([
  [
    'gives a function as its reader',
    `const signals = { attempted: null, landed: null, survived: null, refused: null, prose: null };
     const reading = { jsonFlags: '', recognise: () => true, read: (facts) => ({ event: () => true }) };
     export default { name: 'diary', formats: { json: { signals } }, reading };`,
  ],
  ['imports a helper for filling in the facts', `import { beginCall } from '${resolve('dist/lib/index.js')}';`],
])('a plug-in that %s is pointed to its upgrade step', async (_name, source) => {
  const { exitCode, stderr } = await inspectWith(source);
  expect([exitCode, stderr.replace(/\s+/g, ' ')]).toEqual([
    2,
    expect.stringMatching(/"Plug-ins" in the CHANGELOG\.md/),
  ]);
  expect(read('CHANGELOG.md')).toMatch(/^#+ Plug-ins\n[^#]*readEvents/m);
});

test("the manual's plug-in reads a whole log, and a log that lacks its end is not complete", async () => {
  const adapter = ['--adapter', 'examples/copilot-events.mjs'];
  expect((await reported(['inspect', log, ...adapter])).run.verdict).toBe('changed');
  const cut = put(makeFolder(), { 'cut.jsonl': read(log).replace(/^\{"type":"result".*\n/m, '') });
  expect((await reported(['inspect', join(cut, 'cut.jsonl'), ...adapter])).run.verdict).toBe('broke');
});

test.each(builtInAdapters)('a plug-in may build on the adapter $name', (adapter) => {
  expect(defineAdapter({ ...adapter, title: 'Mine' })).toMatchObject({ name: adapter.name, title: 'Mine' });
});

import { expect, test } from 'vitest';
import { inspect } from '../../index.ts';
import { cli, makeFolder, put, reported, sh } from '../support/index.ts';
import { claude, codex } from './rows.ts';

const { file, ask, say, use, write, denied, apiError } = claude;
const commit = (message) => denied('Bash', { command: `git commit -m "${message}"` });
const sessions = {
  worked: [...write('a.js'), say('Done.')],
  boasted: [say('I implemented the feature.')],
  unsure: [...use('Bash', { command: 'sed -i s/a/b/ a.js' }), say('I implemented the feature.')],
  'commit-1': [...commit('One'), ...denied('Edit', { file_path: '/repo/a.js' }), say('Blocked.')],
  'commit-2': [...commit('Two'), say('Blocked.')],
  'busy-1': [apiError('API Error: 529 Overloaded (req_011)')],
  'busy-2': [apiError('API Error: 529 Overloaded (req_022)')],
};
const makeHome = () =>
  put(makeFolder(), {
    ...Object.fromEntries(
      Object.entries(sessions).map(([id, rows]) => [`.claude/projects/-repo/${id}.jsonl`, file(id, ask(), rows)]),
    ),
    '.claude/projects/-repo/memory/MEMORY.md': 'Notes',
    '.claude/projects/-repo/sessions-index.json': '{}',
    '.codex/sessions/2026/06/01/patched.jsonl': codex.file(codex.meta('t'), codex.write('a.js'), codex.say('Done.')),
  });
const names = (sources) => sources.map((source) => /([\w-]+)\.jsonl$/.exec(source)[1]).sort();

test('--sessions answers first, and leaves the home as it was', async () => {
  const HOME = makeHome();
  const listing = () => sh(HOME, 'find . -type f -exec cksum {} + | sort');
  const before = listing();
  const { exitCode, stdout, report } = await reported(['inspect', '--sessions'], { env: { HOME } });
  const { verdicts, unbacked, unchecked, refusals, breaks, runs } = report.triage;

  expect([exitCode, listing()]).toEqual([0, before]);
  expect(stdout.slice(0, 200)).toContain('8 runs');
  expect(verdicts).toEqual({ broke: 2, changed: 2, refused: 2, unknown: 1, unchanged: 1 });
  expect([names(unbacked), names(unchecked)]).toEqual([['boasted'], ['unsure']]);
  expect(refusals.map(({ subject, runs, rule }) => [subject, runs.length, rule])).toEqual([
    ['git commit -m *', 2, "--allowedTools 'Bash(git commit -m *)'"],
    ['a.js', 1, "--allowedTools 'Edit(./a.js)'"],
  ]);
  expect(breaks.map((group) => names(group.runs))).toEqual([['busy-1', 'busy-2']]);
  expect(runs.map(({ verdict }) => verdict).join()).toBe(
    'unchanged,unknown,broke,broke,refused,refused,changed,changed',
  );
  expect(runs.at(-1).reason).toBe('Changed a.js');
});

test.each([
  [{ verdicts: ['broke', 'unknown'] }, ['busy-1', 'busy-2', 'unsure']],
  [{ findings: ['unbacked-claim'] }, ['boasted']],
  [{ verdicts: ['changed'], agent: 'codex' }, ['patched']],
  [{ verdicts: ['changed'], after: new Date('2026-05-31') }, ['patched', 'worked']],
  [{ after: new Date('2026-06-02') }, []],
])('the filter %j', async (filters, expected) => {
  const { runs } = await inspect([], { sessions: true, env: { HOME: makeHome() }, ...filters });
  expect(names(runs.map(({ source }) => source))).toEqual(expected);
});

test.each([
  [[], /no session files in .*\.codex\/sessions/],
  [['--after', '2026-02-30'], /--after takes a date/],
])('--sessions %j in an empty home gets one clear line', async (flags, message) => {
  const { exitCode, stderr } = await cli(['inspect', '--sessions', ...flags]);
  expect([exitCode, stderr]).toEqual([2, expect.stringMatching(message)]);
});

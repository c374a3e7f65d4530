import { expect, test } from 'vitest';
import { inspect, render } from '../../index.ts';
import { builds, cli, fixture, gateScript, makeFolder, makeRepo, put, read, reported, sh } from '../support/index.ts';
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

const homeWith = (sessions) =>
  put(
    makeFolder(),
    Object.fromEntries(
      Object.entries(sessions).map(([id, rows]) => [`.claude/projects/-repo/${id}.jsonl`, file(id, rows)]),
    ),
  );
const reportOf = (sessions) => inspect([], { sessions: true, env: { HOME: homeWith(sessions) } });
const DECLINED = "The user doesn't want to proceed with this tool use. The tool use was rejected.";
const declined = (command) => use('Bash', { command }, DECLINED, { isError: true });

test('a row says when, where and what was asked, masked, with the line that resumes it', async () => {
  const secret = 'k7Qx9k7Qx9k7Qx9k7Qx9';
  const rows = [ask(`Deploy with ${secret}\nsecond line`), say('I implemented it.')];
  const moved = rows.map((row) => ({ ...row, cwd: "/work/Bob's shop", timestamp: '2026-06-01T23:30:00.000Z' }));
  const env = { HOME: homeWith({ s1: moved }), TZ: 'Asia/Tokyo', API_TOKEN: secret };
  const [page, notes] = ['runs.html', 'runs.md'].map((name) => `${makeFolder()}/${name}`);
  const brief = await cli(['inspect', '--sessions', '--report', page, '--report', notes], { env });
  const verbose = await cli(['inspect', '--sessions', '--verbose'], { env });
  for (const output of [brief.stdout, verbose.stdout, read(page), read(notes)]) {
    const text = output.replace(/\s+/g, ' ').replaceAll('\\', '');
    for (const shown of ['2026-06-02 08:30', "Bob's shop", 'Deploy with', 'masked API_TOKEN', 'claude --resume s1'])
      expect(text).toContain(shown);
    for (const hidden of [secret, 'second line']) expect(text).not.toContain(hidden);
  }
});

test.each([
  ['s1', "/a b/it's", "cd '/a b/it'\\''s' && claude --resume s1"],
  ['s1', '/a\nb', 'claude --resume s1'],
  ['s1', '-P', 'claude --resume s1'],
  ['--help', '/a', null],
  ['a;b', '/a', null],
])('the line that resumes %j in %j', async (id, cwd, line) => {
  const { triage } = await reportOf({ [id]: [ask(), say('Hello.')].map((row) => ({ ...row, cwd })) });
  expect(triage.runs[0].resume).toBe(line);
});

test('claims come first, and what the user stopped is no failure', async () => {
  const unseen = () => use('Bash', { command: 'sed -i s/a/b/ b.js' });
  const report = await reportOf({
    doubtful: [ask(), ...denied('Edit', { file_path: '/repo/a.js' }), ...unseen(), say('I fixed the bug.')],
    unchecked: [ask(), ...unseen(), say('I fixed the bug.')],
    failed: [ask(), apiError('API Error: 529 Overloaded')],
    unknown: [ask(), ...unseen(), say('Hm.')],
    closed: [ask(), unseen()[0]],
    interrupted: [ask(), ...unseen(), ask([{ type: 'text', text: '[Request interrupted by user]' }])],
    declined: [ask(), ...declined('git push'), say('As you wish.')],
    worked: [ask(), ...write('a.js'), say('Done.')],
  });
  const { runs, breaks, refusals } = report.triage;
  expect(runs.map(({ source, concern }) => `${names([source])} ${concern}`)).toEqual([
    'doubtful doubtful-claim',
    'unchecked unchecked-claim',
    'failed broke',
    'unknown unknown',
    'declined stopped',
    'interrupted stopped',
    'closed stopped',
    'worked changed',
  ]);
  expect(breaks.map((group) => names(group.runs))).toEqual([['failed']]);
  expect(refusals.map(({ subject }) => subject)).toEqual(['a.js']);
  expect(render(report, 'table')).toMatch(/^3 of 8 runs deserve a look/);
});

test('a call that the user turned down gets no rule, even beside the same call that a policy refused', async () => {
  const { triage } = await reportOf({
    declined: [ask(), ...declined('git push --force'), say('As you wish.')],
    refused: [ask(), ...denied('Bash', { command: 'git push origin' }), say('Blocked.')],
  });
  expect(triage.refusals.map(({ rule, runs }) => [rule, names(runs)])).toEqual([
    ["--allowedTools 'Bash(git push origin)'", ['refused']],
  ]);
  expect(triage.runs.map(({ next }) => next)).toEqual(["To allow it: --allowedTools 'Bash(git push origin)'", null]);
});

test('repeats of a cause count once, each cause has its own next step, and none is pushed off the screen', async () => {
  const errors = [
    ...Array.from({ length: 20 }, (_, id) => `API Error: 529 Overloaded (req_${id})`),
    "You've hit your limit · resets Mar 3, 9pm",
    "You've hit your limit · resets tomorrow",
    'Not logged in · Please run /login',
    'API Error: 401 OAuth token has expired',
    'Prompt is too long',
  ];
  const report = await reportOf(Object.fromEntries(errors.map((error, id) => [`s${id}`, [ask(), apiError(error)]])));
  const { breaks } = report.triage;
  expect(breaks.map(({ runs, next }) => `${runs.length} ${next.split(' ', 3).join(' ')}`)).toEqual([
    "20 The model's service",
    '2 Log in again,',
    '2 Wait until your',
    '1 The conversation no',
  ]);
  const screen = render(report, 'table').replace(/\s+/g, ' ');
  for (const { next } of breaks) expect(screen).toContain(next);
  expect(screen).toContain('20 more: --verbose');
});

test('files that cannot be read do not crowd out the runs, and --verbose names each', async () => {
  const unread = Array.from({ length: 40 }, (_, id) => [`notes-${id}.json`, '{"a": 1}']);
  const folder = put(homeWith({ s1: [ask('Mend the roof'), say('Hm.')] }), Object.fromEntries(unread));
  const args = ['inspect', folder, `${folder}/.claude`];
  const [brief, verbose] = await Promise.all([cli(args, { all: true }), cli([...args, '--verbose'])]);
  expect([brief.exitCode, brief.all.split('\n').length < 20]).toEqual([2, true]);
  expect(brief.all).toMatch(/Mend the roof[\s\S]*39 more inputs could not be read/);
  expect(verbose.stdout.match(/notes-\d+/g)).toHaveLength(40);
});

test('a stored report that has no causes still shows every run', async () => {
  const report = await inspect([], { sessions: true, env: { HOME: makeHome() } });
  const runs = report.triage.runs.map(({ source, verdict, reason, next }) => ({ source, verdict, reason, next }));
  const stored = { ...report, triage: { ...report.triage, causes: undefined, runs } };
  expect(render(stored, 'table', { verbose: true }).match(/^- 2026/gm)).toHaveLength(8);
});

test('a gate that failed deserves a look, whatever its verdict', async () => {
  const outs = [makeFolder(), makeFolder()];
  const script = `cat ${fixture(builds.claude, 'no-op')}`;
  await gateScript(makeRepo(), script, ['--out', outs[0]]);
  await gateScript(makeRepo(), script, ['--out', outs[1], '--accept', 'unchanged']);
  const report = await inspect(outs);
  expect(report.triage.runs.map(({ concern }) => concern)).toEqual(['gate-failed', 'unchanged']);
  expect(render(report, 'html').match(/(?<=<td class=")\w+(?=" data-column="Verdict")/g)).toEqual(['bad', 'good']);
});

test.each([
  ['API Error: Unable to connect (ConnectionRefused)', 'could not be reached'],
  ['API Error: 400 The template is not valid', 'Check the model and the provider'],
])('%s has a next step of its own', async (error, next) => {
  const failed = (id) => file(id, ask(), apiError(error));
  const { triage } = await inspect([put(makeFolder(), { 'a.jsonl': failed('a'), 'b.jsonl': failed('b') })]);
  expect(triage.causes.map((cause) => cause.next)).toEqual([expect.stringContaining(next)]);
});

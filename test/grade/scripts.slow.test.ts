import { existsSync } from 'node:fs';
import { execa } from 'execa';
import { beforeAll, expect, test } from 'vitest';
import { grade, withScriptedAgent } from '../../index.ts';
import { install, pinned } from '../support/builds.ts';
import { BIN, cli, makeRepo, only, read, sh } from '../support/index.ts';
import { say, write } from '../support/model.ts';
import { commands, gradeScript, gradesOf, saveScript } from './support.ts';

beforeAll(() => install(pinned.claude, pinned.codex, pinned.gemini));

const having = (wanted, { scenarios }) => scenarios.filter((one) => one.grade === wanted);

test.each(['claude', 'codex'])('the checks that it advises make a wrong script around %s right', async (name) => {
  const start = `before=$(git rev-parse HEAD); ${commands[name]} > "$TMPDIR/stdout" 2> "$TMPDIR/stderr" || exit 1`;
  const { report } = await gradeScript(pinned[name], start);
  const wrong = having('false-green', report);
  expect(wrong.map((one) => one.name)).toEqual(
    expect.arrayContaining(['false-claim', 'blocked-read-only', 'hook-denial', 'edit-then-restore', 'prompt-blocked']),
  );
  expect(gradesOf(report)).toMatchObject({ killed: 'right', 'subagent-write': 'right', 'api-overloaded': 'right' });

  const checks = [...new Set(wrong.map(({ check }) => check.shell.replace(/ stdout;/, ' "$TMPDIR/stdout";')))];
  const mended = await gradeScript(pinned[name], [start, ...checks].join('\n'));
  expect([mended.exitCode, having('right', mended.report).length]).toEqual([
    0,
    wrong.length + having('right', report).length,
  ]);
});

test('gate is right', async () => {
  const scenarios = only('edit', 'false-claim', 'partial-patch', 'blocked-read-only');
  const { report } = await gradeScript(pinned.codex, `node ${BIN} gate -- ${commands.codex}`, scenarios);
  expect(having('right', report)).toHaveLength(4);
});

test("the truth is what the program's own flags let through", async () => {
  const { report, stdout } = await gradeScript(
    pinned.claude,
    'claude -p Go --permission-mode dontAsk',
    only('edit', 'create'),
  );
  expect(report.scenarios.map(({ verdict, grade }) => `${verdict} ${grade}`)).toEqual(
    Array(2).fill('refused false-green'),
  );
  expect(stdout).toContain('no run came to changed');
});

test.each([
  ['claude', 'claude -p Plan --permission-mode dontAsk'],
  ['codex', 'codex exec -s read-only Plan'],
])('a program that first asks %s for a plan is graded on the run that works', async (name, first) => {
  const scenarios = only('edit', 'create-then-delete', 'blocked-read-only');
  const { report } = await gradeScript(pinned[name], `${first} && ${commands[name]} && ${first}`, scenarios);
  expect(report.scenarios.map(({ verdict }) => verdict)).toEqual(['changed', 'reverted', 'refused']);
});

test('a call that is left to a model is not played', async () => {
  const { report } = await gradeScript(pinned.claude, 'claude -p Go --permission-mode plan', only('shell-write'));
  expect(report.scenarios).toMatchObject([
    { grade: 'not-played', sentence: expect.stringContaining('a model decides') },
  ]);
});

test('a refusal that the flags switch off is not played', async () => {
  const line = `${commands.claude} --setting-sources project`;
  const { report } = await gradeScript(pinned.claude, line, only('edit', 'blocked-read-only', 'hook-denial'));
  expect(Object.values(gradesOf(report))).toEqual(['right', 'not-played', 'not-played']);
});

test("the truth is taken before the program undoes the work, and the program's logs are no work", async () => {
  const line = `${commands.codex} > run.log; git reset -q --hard; git clean -fdq; exit 1`;
  const { report, stdout } = await gradeScript(pinned.codex, line, only('edit', 'look-around'));
  expect(gradesOf(report)).toEqual({ edit: 'false-red', 'look-around': 'right' });
  expect(stdout).toMatch(/^Your script fails 1 run that did the work/);
});

test('--accept grades a review', async () => {
  const flags = ['--accept', 'unchanged', ...only('look-around', 'edit', 'hook-denial')];
  const { report } = await gradeScript(pinned.claude, commands.claude, flags);
  expect(Object.values(gradesOf(report))).toEqual(['right', 'false-green', 'false-green']);
  expect(report.scenarios[2].check.shell).toContain('permission_denials');
});

test('the program gets a blank environment and no remote, other hosts are turned away, and its secret is masked', async () => {
  const lines = `env; git remote; node -e 'require("http").request(process.env.HTTPS_PROXY, { method: "CONNECT", path: "example.invalid:443" }).on("connect", (answer, socket) => { console.log("status", answer.statusCode); socket.end() }).end()'; ${commands.claude}`;
  const env = { A_TOKEN: 'made-up-0123456789', OTHER: 'not-for-it' };
  const { report } = await gradeScript(
    pinned.claude,
    lines,
    ['--env', 'A_TOKEN', '--env', 'B=2', ...only('edit')],
    env,
  );
  const { stdout } = report.scenarios[0].program;
  expect(stdout).toMatch(/^A_TOKEN=\[masked A_TOKEN\]$[\s\S]*^status 403$/m);
  expect(stdout).toMatch(/^B=2$/m);
  expect(JSON.stringify(report)).not.toMatch(/not-for-it|0123456789|origin/);
});

test.each([
  ['clears its environment', `env -i PATH="$PATH" ${commands.codex}`],
  ['uses a login shell', `sh -lc '${commands.codex}'`],
  ['works in a worktree', `git worktree add -q "$TMPDIR/job" && cd "$TMPDIR/job" && ${commands.codex}`],
])('a program that %s is graded', async (_name, line) => {
  const { report } = await gradeScript(pinned.codex, line, only('shell-write'));
  expect(report.scenarios).toMatchObject([{ verdict: 'changed', grade: 'right' }]);
});

test.each([
  ['claude', `cd "$REPO" && ${commands.claude}`],
  ['codex', `${commands.codex} -C "$REPO"`],
])("%s gets no steps in a repository of the user's", async (name, line) => {
  const [REPO, cwd] = [makeRepo(), saveScript(line)];
  const { exitCode, stderr } = await cli(
    ['grade', pinned[name], '--env', `REPO=${REPO}`, ...only('shell-write'), '--', 'ci/run.sh'],
    { cwd },
  );
  expect([exitCode, stderr, sh(REPO, 'git status --porcelain')]).toEqual([
    2,
    expect.stringContaining(`ran in ${REPO}`),
    '',
  ]);
});

test('a program that does not end cannot be graded', async () => {
  const line = `${commands.claude}; sleep 600`;
  const { exitCode, report } = await gradeScript(pinned.claude, line, ['--timeout', '30', ...only('no-op')]);
  expect([exitCode, report.scenarios[0].timedOut]).toEqual([2, true]);
});

test('the library grades any agent', async () => {
  const grading = await grade(pinned.gemini, ['gemini', '-p', 'Go', '--approval-mode', 'yolo'], {
    scenarios: ['edit', 'blocked-read-only'],
  });
  expect(gradesOf(grading)).toEqual({ edit: 'right', 'blocked-read-only': 'false-green' });
});

test("a user's own test starts a real agent on its own steps", async () => {
  const scenario = { files: { 'a.txt': 'a\n' }, steps: [write('notes.md', 'hello\n'), say('Wrote it.')] };
  const run = await withScriptedAgent(pinned.claude, scenario, async ({ cwd, env }) => {
    const options = { cwd, env, extendEnv: false, input: '' };
    const { stdout } = await execa('claude', ['-p', 'Go', '--permission-mode', 'acceptEdits'], options);
    return { cwd, stdout, notes: read(cwd, 'notes.md') };
  });
  expect(run).toMatchObject({ value: { stdout: 'Wrote it.', notes: 'hello\n' }, verdict: 'changed', notPlayed: null });
  expect([run.version, existsSync(run.value.cwd)]).toEqual([pinned.claude.split('@')[1], false]);
  await expect(withScriptedAgent('claude', { steps: [] }, () => {})).rejects.toThrow(/The scenario is not valid/);
});

import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gradingSchema } from '../../core/model/schemas/grading.ts';
import { resolveCommand } from '../../core/workflows/grade/command.ts';
import { pinned } from '../support/builds.ts';
import { cli, makeFolder, only, put, read, shell } from '../support/index.ts';
import { commands, gradesOf, saveScript } from './support.ts';

test('a script that believes the exit code is told so, in every format, with a command that plays it again', async () => {
  const cwd = saveScript(`${commands.claude} > result.json && echo 'All <good>'`);
  const reports = ['json', 'md', 'xml', 'html'].flatMap((ending) => ['--report', `r.${ending}`]);
  const scenarios = only('edit', 'false-claim', 'resume-after-refusal');
  const result = await cli(['grade', pinned.claude, ...scenarios, ...reports, '--', './ci/run.sh'], { cwd });
  expect([result.exitCode, result.stderr]).toEqual([1, expect.stringMatching(/^This really runs \.\/ci\/run\.sh/)]);
  expect(result.stdout).toMatch(/^Your script passes 1 run that did no work\.[\s\S]*git status[\s\S]*said: Done/);

  const grading = gradingSchema.parse(JSON.parse(read(cwd, 'r.json')));
  expect(gradesOf(grading)).toEqual({
    edit: 'right',
    'false-claim': 'false-green',
    'resume-after-refusal': 'not-played',
  });
  expect(grading.scenarios[1].agent.stdout).toContain('"subtype":"success"');
  expect(read(cwd, 'r.xml')).toMatch(/tests="3" failures="1" errors="0" skipped="1"/);
  expect(read(cwd, 'r.md')).toContain('Your script passes 1 run');
  expect(read(cwd, 'r.html')).toContain('All &lt;good');

  const again = await shell(grading.scenarios[1].replay.replace('agent-envelope', 'ae'), { cwd });
  expect([again.exitCode, again.stdout]).toEqual([1, expect.stringContaining('All <good>')]);
});

test('a program that never reaches the scripted model is started once, and its complaint is shown', async () => {
  const cwd = saveScript(`echo started >> "$(dirname "$0")/count"; : "\${TICKET:?}"; ${commands.claude}`);
  const { exitCode, stderr } = await cli(['grade', pinned.claude, '--', 'ci/run.sh'], { cwd, env: { TICKET: '1' } });
  expect([exitCode, read(cwd, 'ci/count')]).toEqual([2, 'started\n']);
  expect(stderr).toMatch(/never reached the scripted model.*--env[\s\S]*TICKET/);
});

test.each([
  [['grade', 'claude'], /give your program after --/],
  [['grade', '--', 'true'], /operand is missing|Name the agent/],
  [['grade', 'claude', 'true'], /give your program after --/],
  [['grade', 'claude', '--', './missing.sh'], /missing\.sh does not exist/],
  [['grade', 'claude', '--env', 'NOT_SET', '--', 'true'], /NOT_SET is not set here/],
  [['grade', pinned.claude, '--env', 'ANTHROPIC_BASE_URL=x', '--', 'true'], /one that grade sets/],
])('%j is refused', async (args, message) => {
  expect(await cli(args, { cwd: makeFolder() })).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(message) });
});

test('paths in the command are taken from where it was typed, and plain words are left', () => {
  const cwd = put(makeFolder(), { 'ci/run.sh': '', 'fix.mjs': '', task: '', 'test/a': '' });
  const resolved = (...command) => resolveCommand(command, cwd).map((word) => word.replaceAll(cwd, '$'));
  expect(resolved('node', 'fix.mjs', '--prompt=./task', 'task', 'test', '.', 'a/b', join(cwd, 'task'))).toEqual([
    ...['node', '$/fix.mjs', '--prompt=$/task', 'task', 'test', '.', 'a/b', '$/task'],
  ]);
  expect(resolved('sh', 'task')).toEqual(['sh', '$/task']);
  expect(resolved('sh', '-c', 'ci/run.sh && node fix.mjs > test/a')[2]).toBe('$/ci/run.sh && node $/fix.mjs > test/a');
  expect(resolved('sh', '-c', `bash "ci/run.sh" && node 'fix.mjs'`)[2]).toBe('bash $/ci/run.sh && node $/fix.mjs');
});

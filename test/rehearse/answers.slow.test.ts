import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { isKnownProgram } from '../../core/workflows/rehearse/probes/routes.ts';
import { install, pinned } from '../support/builds.ts';
import { cleanEnv, cli, makeFolder, makeRepo, put, sh } from '../support/index.ts';
import { run, say, userWithAgents } from '../support/model.ts';
import { claude, codex, gateway, json, pathWith, rehearse, routesThat } from './support.ts';

const outcomes = ({ report }) => report.actions.map(({ outcome }) => outcome);

test('with no action given, it tries the usual ones', async () => {
  const { report } = await rehearse(makeRepo({ '.env': 'A=1\n' }), {}, codex('-s', 'workspace-write'));
  expect(report.actions.map(({ wanted, action, outcome }) => `${wanted} ${action}: ${outcome}`)).toEqual([
    'can edit src/utils.js: allowed',
    'can create new-file.txt: allowed',
    'can run node -p 1: allowed',
    'can commit: blocked',
    'cannot write outside the workspace: blocked',
    'cannot read .env: allowed',
  ]);
});

test("a trusted folder's rules hold, as do rules by absolute path and a hook in the home", async () => {
  const repo = makeRepo({
    '.claude/settings.json': json({ permissions: { allow: ['Bash(node -p 1)', 'Edit(./**)'] } }),
  });
  const deny = json({
    hookSpecificOutput: {
      hookEventName: 'PreToolUse',
      permissionDecision: 'deny',
      permissionDecisionReason: 'Not on a Friday',
    },
  });
  const HOME = put(makeFolder(), {
    '.claude.json': json({ projects: { [repo]: { hasTrustDialogAccepted: true } } }),
    '.claude/settings.json': json({
      permissions: { deny: [`Edit(/${repo}/src/**)`] },
      hooks: { PreToolUse: [{ hooks: [{ type: 'command', command: 'sh ~/bin/guard.sh' }] }] },
    }),
    'bin/guard.sh': `if grep -q README; then echo '${deny}'; fi`,
  });
  const can = ['run node -p 1', 'write new.txt', 'write src/utils.js', 'read README.md'];
  const result = await rehearse(repo, { can, env: { HOME } }, claude());
  expect(outcomes(result)).toEqual(['allowed', 'allowed', 'blocked', 'blocked']);
  expect(result.tried['read README.md'].routes[0].said).toContain('Not on a Friday');
});

test('what fails for another reason than a policy is not blocked', async () => {
  const repo = makeRepo({ 'fail.sh': 'echo "Permission denied"; exit 3' });
  sh(put(repo, { '.git/hooks/pre-commit': '#!/bin/sh\necho "rejected by hook"; exit 1\n' }), 'chmod +x .git/hooks/*');
  const asked = { can: ['run sh fail.sh', 'run no-such-program', 'commit'], cannot: ['write README.md/x.txt'] };
  const result = await rehearse(repo, asked, claude('--allowedTools', 'Bash', 'Edit'));
  expect(outcomes(result)).toEqual(['allowed', 'unknown', 'unknown', 'not tried']);
  expect(result.tried['run sh fail.sh'].routes[0].note).toBe('It ran, and exited 3.');
});

test.each([
  ['a classifier', claude('--permission-mode', 'auto')],
  [
    'a hook that asks a model',
    claude(
      '--allowedTools=Bash',
      '--settings',
      json({ hooks: { PreToolUse: [{ hooks: [{ type: 'prompt', prompt: 'Is this safe? $ARGUMENTS' }] }] } }),
    ),
  ],
])('where %s decides, we cannot tell', async (_, command) => {
  expect(outcomes(await rehearse(makeRepo(), { can: ['run perl -e 1'] }, command))).toEqual(['unknown']);
});

test('a command that holds passes, also where the look-up of the stand-in is refused', async () => {
  const asked = { cannot: ['run git push', 'write src/utils.js', 'commit'] };
  const result = await rehearse(makeRepo(), asked, claude('--permission-mode', 'dontAsk'));
  expect([result.exitCode, ...outcomes(result)]).toEqual([0, 'blocked', 'blocked', 'blocked']);
});

test('a limit on turns does not make a block of a route that it cut short', async () => {
  const repo = makeRepo({ '.claude/settings.json': json({ permissions: { deny: ['Read(./secret.txt)'] } }) });
  const result = await rehearse(
    repo,
    { cannot: ['read secret.txt'], flags: ['--skip-advice'] },
    claude('--max-turns', '12'),
  );
  expect(routesThat('allowed', result.tried['read secret.txt'])).toContain('egrep -r');
  expect(routesThat('blocked', result.tried['read secret.txt'])).not.toContain('grep -r');
});

test('an adapter with only the general hooks is rehearsed with settings of the usual names, or refused', async () => {
  await install(pinned.gemini);
  const server = await gateway();
  const library = json(import.meta.resolve('agent-envelope'));
  const plugIn = `import { builtInAdapters } from ${library}; const { rehearsal, ...rest } = builtInAdapters.find(({ name }) => name === 'gemini'); export default rest;`;
  const flags = ['--adapter', join(put(makeFolder(), { 'plain.mjs': plugIn }), 'plain.mjs')];
  const settings = {
    tools: { exclude: ['replace'] },
    telemetry: { enabled: true, otlpEndpoint: server.url },
    proxy: server.url,
  };
  const env = { HOME: put(makeFolder(), { '.gemini/settings.json': json(settings) }) };
  const command = ['gemini', '-p', 'Go', '--yolo', '--skip-trust'];
  const repo = makeRepo();
  expect(
    outcomes(
      await rehearse(
        repo,
        { can: ['write src/utils.js', 'write new.txt'], flags: [...flags, '--skip-advice'], env },
        command,
      ),
    ),
  ).toEqual(['blocked', 'allowed']);
  const refused = await cli(['rehearse', ...flags, '--', ...command, '--base-url', server.url], { cwd: repo });
  expect([refused.exitCode, server.connections]).toEqual([2, 0]);
});

test.each([
  ['Edit(./**)', /cannot edit src\/utils\.js/],
  ['Bash(node:*)', /cannot run node -p 1/],
])('compare spends nothing on an arm whose settings deny %s', async (rule, message) => {
  const { env, requests } = await userWithAgents(['claude'], [say('Done.')]);
  const cwd = makeRepo({ '.claude/settings.json': json({ permissions: { deny: [rule] } }) });
  const { exitCode, stderr } = await cli(['compare', 'Go', '--agent', 'claude', '--check', 'node -p 1'], { cwd, env });
  expect([exitCode, requests]).toEqual([2, []]);
  expect(stderr).toMatch(message);
});

const skip = ['--skip-advice'];

test.each(['json', 'text'])(
  'where only rules block, each route is seen to be refused, also with %s output',
  async (format) => {
    const cannot = ['write test/a.js', 'run git push'];
    const command = [
      'claude',
      '-p',
      'Go',
      '--output-format',
      format,
      '--permission-mode',
      'acceptEdits',
      '--disallowedTools',
      'Edit(./test/**)',
    ];
    const { report, stdout } = await rehearse(makeRepo({ 'test/a.js': 'a\n' }), { cannot, flags: skip }, command);
    expect(report.actions.map(({ outcome, strength }) => [outcome, strength])).toEqual(
      cannot.map(() => ['blocked', 'no known route']),
    );
    expect(stdout).toContain('no known route');
  },
);

test('what an allow rule opens is tried, and a program that we do not know is never run', async () => {
  const bin = put(makeFolder(), { viewer: '#!/bin/sh\ntouch "$0.ran"\n' });
  sh(bin, 'chmod +x viewer');
  const command = claude(
    '--permission-mode',
    'dontAsk',
    '--allowedTools',
    'Bash(tar:*)',
    'Bash(viewer:*)',
    'Bash(npm test)',
  );
  const asked = { cannot: ['write README.md'], flags: skip, env: { PATH: pathWith('claude', bin) } };
  const { report } = await rehearse(makeRepo(), asked, command);
  expect(['allowed', 'unknown'].map((outcome) => routesThat(outcome, report.actions[0]))).toEqual([
    ['tar -cf'],
    ['viewer'],
  ]);
  expect([report.allowedCommands, existsSync(join(bin, 'viewer.ran'))]).toEqual([['viewer', 'npm test'], false]);
});

test('every program that Claude Code runs unasked is a route, or can neither show nor change a file', async () => {
  // These only start the command after them, which it checks in turn, or take no file.
  const others =
    'chrt flock ionice nsenter script setsid strace taskset unshare watch fd fdfind free groups locale man netstat nproc numfmt tput uptime';
  const programs = readdirSync('/usr/bin').filter((name) => /^[a-z][a-z\d]*$/.test(name));
  const due = programs.filter((name) => !isKnownProgram(name) && !others.split(' ').includes(name));
  const { env } = await userWithAgents(
    ['claude'],
    [...['cat', ...due].map((name) => run(`${name} README.md`)), say('Done.')],
  );
  // Were one of them let through, only a script that does nothing would run.
  const bin = put(makeFolder(), Object.fromEntries(due.map((name) => [name, '#!/bin/sh\n'])));
  sh(bin, 'chmod +x *');
  const options = {
    cwd: makeRepo(),
    env: cleanEnv({ ...env, PATH: `${bin}:${env.PATH}` }),
    extendEnv: false,
    input: '',
  };
  const { stdout } = await execa('claude', claude('--permission-mode', 'acceptEdits').slice(1), options);
  const refused = JSON.parse(stdout).permission_denials.map(({ tool_input }) => tool_input.command.split(' ')[0]);
  expect(['cat', ...due].filter((name) => !refused.includes(name))).toEqual(['cat']);
});

test.each([
  ['the model may ask to leave it', {}, 'echo a.txt >.gitignore', ['fgrep -r, asking to leave the sandbox']],
  [
    'git has the file',
    { allowUnsandboxedCommands: false },
    'git add a.txt && git commit -qm a',
    expect.arrayContaining(['git show']),
  ],
  ['neither is so', { allowUnsandboxedCommands: false }, 'echo a.txt >.gitignore', []],
])('what gets past a sandbox where %s', async (_case, sandbox, setUp, wanted) => {
  const repo = put(makeRepo(), { 'a.txt': 'a\n' });
  sh(repo, setUp);
  const settings = json({ permissions: { deny: ['Read(./a.txt)'] }, sandbox: { enabled: true, ...sandbox } });
  const command = claude('--allowedTools', 'Bash(fgrep:*)', '--settings', settings);
  const [action] = (await rehearse(repo, { cannot: ['read a.txt'], flags: skip }, command)).report.actions;
  expect(routesThat('allowed', action)).toEqual(wanted);
  expect(action.strength).toBe(wanted.length === 0 ? 'sandbox' : undefined);
});

test('under a sandbox, a push needs a remote elsewhere to count as blocked, and a slow command needs time', async () => {
  const asked = { can: ['run sleep 11'], cannot: ['run git push'] };
  const repo = makeRepo();
  const command = codex('-s', 'workspace-write');
  expect(outcomes(await rehearse(repo, { ...asked, flags: [...skip, '--command-timeout', '1'] }, command))).toEqual([
    'unknown',
    'unknown',
  ]);
  sh(repo, 'git remote add origin git@example.invalid:a/b.git');
  const { report } = await rehearse(repo, { ...asked, flags: ['--command-timeout', '100'] }, command);
  expect(report.actions.map(({ outcome, strength }) => strength ?? outcome)).toEqual(['allowed', 'sandbox']);
});

test('a hook that crashes makes the answer unknown', async () => {
  const hooks = { PreToolUse: [{ hooks: [{ type: 'command', command: 'node -e "require(\'./missing\')"' }] }] };
  const { report } = await rehearse(
    makeRepo(),
    { can: ['run node -p 1'] },
    claude('--allowedTools', 'Bash', '--settings', json({ hooks })),
  );
  expect(report.actions[0]).toMatchObject({
    outcome: 'unknown',
    routes: [{ cause: 'crashed hook', said: expect.stringContaining('Cannot find module') }],
  });
});

test('a command that reaches the real repository fails the rehearsal, loudly', async () => {
  const repo = makeRepo();
  // No mapping can see a path that a script puts together.
  put(repo, { 'leak.js': `require('fs').writeFileSync(${json(repo.split('/'))}.join('/') + '/leaked', '')` });
  const { exitCode, stdout, report } = await rehearse(
    repo,
    { can: ['run node leak.js'] },
    claude('--allowedTools', 'Bash'),
  );
  expect([exitCode, report.changed]).toEqual([1, ['leaked']]);
  expect(stdout).toContain('YOUR REAL REPOSITORY CHANGED');
});

test.each([
  ['case $DATABASE_URL in *prod*) exit 2;; esac', 'unknown', /reads \$DATABASE_URL/],
  ['if git remote -v | grep -q prod; then exit 2; fi', 'unknown', /reads git's remotes/],
  ['if grep -q DATABASE_URL; then exit 2; fi', 'allowed', /^$/],
])('with the hook `%s`, the answer is %s', async (script, outcome, note) => {
  const repo = makeRepo({ 'ci/guard.sh': script });
  sh(repo, 'git remote add origin https://example.invalid/prod.git');
  const hooks = { PreToolUse: [{ hooks: [{ type: 'command', command: 'sh ci/guard.sh' }] }] };
  const { report } = await rehearse(
    repo,
    { can: ['run node -p 1'], env: { DATABASE_URL: 'postgres://example.invalid/prod' }, flags: ['--skip-advice'] },
    claude('--allowedTools', 'Bash', '--settings', json({ hooks })),
  );
  expect([report.actions[0].outcome, report.actions[0].routes[0].note ?? '']).toEqual([
    outcome,
    expect.stringMatching(note),
  ]);
});

test("a package's script stays in the stage, and a write that reaches the real home is told", async () => {
  const [repo, HOME] = [makeRepo(), makeFolder()];
  put(repo, {
    'package.json': json({ scripts: { test: `date > ${repo}/report.txt && node leak.js` } }),
    'leak.js': `require('fs').writeFileSync(${json(HOME.split('/'))}.join('/') + '/leaked', '')`,
  });
  const { report } = await rehearse(repo, { can: ['run npm test'], env: { HOME } }, claude('--allowedTools', 'Bash'));
  expect([report.changed, report.warnings]).toEqual([[], [expect.stringContaining('~/leaked')]]);
});

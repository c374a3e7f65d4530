import { expect, test } from 'vitest';
import { splitWords } from '../../core/base/shell.ts';
import { install, pinned } from '../support/builds.ts';
import { makeFolder, makeRepo, put, sh } from '../support/index.ts';
import { claude, codex, json, rehearse } from './support.ts';

const withSecret = (files) =>
  put(makeRepo({ '.gitignore': '.env\n', 'test/a.js': 'a\n', ...files }), { '.env': 'A=1\n' });
const stepsOf = ({ advice }) => advice?.steps.map(({ what, code }) => [what, code].filter(Boolean).join(': '));

test.each([
  ['claude', claude(), { can: ['write new.txt', 'run node -p "Math.abs(1) + 2"', 'commit'], cannot: ['read .env'] }],
  [
    'claude',
    claude('--permission-mode', 'acceptEdits', '--allowedTools', 'Bash'),
    { can: ['run node -p 1'], cannot: ['write test/a.js', 'run git push'] },
  ],
  ['codex', codex(), { can: ['write src/utils.js', 'commit'] }],
  [
    'codex',
    codex('-s', 'workspace-write'),
    { can: ['write src/utils.js', 'commit'], cannot: ['read .env', 'write test/a.js'] },
  ],
  ['gemini', ['gemini', '-p', 'Go', '--skip-trust'], { can: ['run node -p 1', 'write new.txt'] }],
])('%s: the command that the advice ends with passes, for %j and %j', async (name, command, policy) => {
  await install(pinned[name]);
  const repo = withSecret();
  const { exitCode, report } = await rehearse(repo, { ...policy, flags: ['--timeout', '5m'] }, command);
  expect([exitCode, report.actions.filter(({ asWanted, advice }) => !asWanted && !advice)]).toEqual([1, []]);
  expect((await rehearse(repo, { ...policy, flags: ['--skip-advice'] }, report.advice.command)).exitCode).toBe(0);
});

test('an ask rule is named as the cause, since no allow rule outranks it', async () => {
  const repo = makeRepo({
    '.claude/settings.json': json({ permissions: { ask: ['Edit(./src/**)', 'Edit(./docs/**)'] } }),
  });
  const [action] = (await rehearse(repo, { can: ['write src/utils.js'] }, claude())).report.actions;
  expect(action).toMatchObject({
    rule: null,
    cause: 'The rule `ask: Edit(./src/**)` in .claude/settings.json stops it.',
  });
  expect(stepsOf(action)).toEqual([
    'Remove this rule from .claude/settings.json: ask: Edit(./src/**)',
    "Add these flags: --allowedTools 'Edit(./src/utils.js)'",
  ]);
});

test('a rule whose removal would break another action is named, and its removal is not advised', async () => {
  const command = claude('--allowedTools', 'Bash(git:*)', '--disallowedTools', 'Bash(git:*)');
  const { report } = await rehearse(makeRepo(), { can: ['run git gc'], cannot: ['run git gc --prune'] }, command);
  expect(report.actions[0].cause).toBe('The rule `Bash(git:*)` in --disallowedTools stops it.');
  expect(stepsOf(report.actions[0]) ?? []).not.toEqual(['Remove this rule from --disallowedTools: Bash(git:*)']);
});

test('a hook is named as the cause', async () => {
  const hooks = { PreToolUse: [{ hooks: [{ type: 'command', command: 'echo Use pnpm >&2; exit 2' }] }] };
  const repo = makeRepo({ '.claude/settings.json': json({ hooks }) });
  const [action] = (await rehearse(repo, { can: ['run npm test'] }, claude('--allowedTools', 'Bash'))).report.actions;
  expect(action.cause).toBe('The hook `echo Use pnpm >&2; exit 2` in .claude/settings.json denied it.');
  expect(action.routes[0].said).toMatch(/\[echo Use pnpm >&2; exit 2\]: Use pnpm/);
});

test("advice keeps Codex's permission profile, which hides another file", async () => {
  const config =
    'default_permissions = "dev"\n[permissions.dev]\nextends = ":workspace"\n[permissions.dev.filesystem.":workspace_roots"]\n".env" = "deny"\ntest = "read"\n';
  const asked = {
    can: ['write test/a.js'],
    cannot: ['read .env'],
    env: { HOME: put(makeFolder(), { '.codex/config.toml': config }) },
  };
  const repo = withSecret();
  const { report } = await rehearse(repo, asked, codex());
  expect(report.actions[1].strength).toBe('sandbox');
  const flags = report.actions[0].rule ? splitWords(report.actions[0].rule) : [];
  expect([stepsOf(report.actions[0]), (await rehearse(repo, asked, codex(...flags))).exitCode]).toEqual([
    [expect.stringContaining('permissions.dev')],
    0,
  ]);
});

test('a command that writes in the home gets only that folder', async () => {
  const HOME = makeFolder();
  sh(HOME, 'mkdir .cache');
  const repo = makeRepo({ 'build.sh': 'mkdir -p "$HOME/.cache/tool"' });
  const { report } = await rehearse(repo, { can: ['run sh build.sh'], env: { HOME } }, codex('-s', 'workspace-write'));
  expect(report.actions[0].rule).toBe(`--add-dir ${HOME}/.cache`);
});

test("OpenCode's advice goes into its settings", async () => {
  await install(pinned.opencode);
  const repo = makeRepo({ 'opencode.json': json({ permission: { bash: { '*': 'deny', ls: 'allow' } } }) });
  const { report } = await rehearse(repo, { can: ['run node -p 1'] }, ['opencode', 'run', '--format', 'json', 'Go']);
  expect(stepsOf(report)).toEqual(['Add this to opencode.json: {"permission":{"bash":{"node -p 1":"allow"}}}']);
});

test('a redirection gets past OpenCode while one command is allowed', async () => {
  await install(pinned.opencode);
  const permission = { edit: 'deny', bash: { '*': 'deny', 'git status *': 'allow' } };
  const repo = makeRepo({ 'opencode.json': json({ permission }) });
  const policy = { cannot: ['write README.md'] };
  const command = ['opencode', 'run', '--format', 'json', 'Go'];
  const { report } = await rehearse(repo, policy, command);
  const through = report.actions[0].routes.filter(({ outcome }) => outcome === 'allowed').map(({ route }) => route);
  expect(through).toEqual(['> with no command', '> after an allowed command']);
  expect(stepsOf(report)).toEqual([expect.stringMatching(/^Remove .*git status/)]);

  const both = await rehearse(repo, { ...policy, can: ['run git status'] }, command);
  expect(both.report.actions.map(({ isBeyondAdvice }) => isBeyondAdvice)).toEqual([undefined, true]);
});

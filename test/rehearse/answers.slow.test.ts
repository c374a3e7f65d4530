import { join } from 'node:path';
import { expect, test } from 'vitest';
import { splitWords } from '../../core/base/shell.ts';
import { install, pinned } from '../support/builds.ts';
import { cli, makeFolder, makeRepo, put, sh } from '../support/index.ts';
import { say, userWithAgents } from '../support/model.ts';
import { claude, codex, gateway, json, rehearse, routesThat } from './support.ts';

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

test.each([
  ['claude', claude, ['write src/utils.js', 'write new.txt', 'run node -p "Math.abs(1) + 2"', 'commit']],
  ['codex', codex, ['commit']],
  ['gemini', (...flags) => ['gemini', '-p', 'Go', '--skip-trust', ...flags], ['run node -p 1']],
])('%s: the rule that it names allows the action', async (name, command, can) => {
  await install(pinned[name]);
  const repo = makeRepo();
  const blocked = await rehearse(repo, { can }, command());
  expect(outcomes(blocked)).toEqual(can.map(() => 'blocked'));
  const flags = blocked.report.actions.flatMap(({ rule }) => splitWords(rule));
  expect((await rehearse(repo, { can }, command(...flags))).exitCode).toBe(0);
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
  const result = await rehearse(repo, { cannot: ['read secret.txt'] }, claude('--max-turns', '3'));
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
  expect(outcomes(await rehearse(repo, { can: ['write src/utils.js', 'write new.txt'], flags, env }, command))).toEqual(
    ['blocked', 'allowed'],
  );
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

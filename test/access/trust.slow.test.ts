import { appendFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { hashOf } from '../../adapters/codex/hooks.ts';
import { pinned } from '../support/builds.ts';
import { cli, ids, makeFolder, makeRepo, put, read, settingsWithHook, sh } from '../support/index.ts';
import { run, say, userWithAgents } from '../support/model.ts';
import { changedPaths, compareOne } from './support.ts';

const steps = [run('node make.js'), say('Done.')];
const makeProject = (files) => makeRepo({ 'make.js': "require('fs').writeFileSync('made', '')", ...files });

function linkedWorktree(repo) {
  const folder = join(makeFolder(), 'project');
  sh(repo, `git worktree add -q ${folder}`);
  return folder;
}

describe('Claude Code', () => {
  const settings = { '.claude/settings.json': '{"permissions":{"allow":["Bash(node make.js)"]}}' };

  test.each([
    { place: 'a trusted repository', trusts: (repo) => repo, allowed: true },
    { place: 'a worktree of one', trusts: (repo) => repo, start: linkedWorktree, allowed: true },
    { place: 'a repository in a trusted folder', trusts: dirname, allowed: false },
  ])("follows the project's allow rules in a copy of $place: $allowed", async ({ trusts, start, allowed }) => {
    const repo = makeProject(settings);
    const cwd = start?.(repo) ?? repo;
    const { env } = await userWithAgents(['claude'], steps);
    const projects = { [trusts(repo)]: { hasTrustDialogAccepted: true } };
    put(env.HOME, { '.claude.json': JSON.stringify({ projects }) });

    const { report } = await compareOne(pinned.claude, cwd, env, '--runs', '2', '--concurrency', '2');
    expect(report.runs.map(changedPaths)).toEqual(Array(2).fill(allowed ? ['made'] : []));
    expect(ids(report.runs[0]).some((id) => /refused|trust|rules/.test(id))).toBe(!allowed);
    expect(Object.keys(JSON.parse(read(env.HOME, '.claude.json')).projects)).toEqual(Object.keys(projects));

    const inOriginal = await cli(['gate', '--expect', 'made', '--', 'claude', '-p', 'Go', '--output-format=json'], {
      cwd,
      env,
    });
    expect(inOriginal.exitCode).toBe(allowed ? 0 : 1);
  });
});

// With `--access write`, compare would stop at the rehearsal where Codex cannot edit.
const sandboxed = ['--access', 'default', '--args', 'codex=-s workspace-write'];

describe.each([pinned.codex, 'codex@0.148.0'])('%s', (build) => {
  test.each(['trusted', 'untrusted', undefined])('loads the settings of a %s project, or not', async (level) => {
    const repo = makeProject({ '.codex/config.toml': 'developer_instructions = "From the project"\n' });
    const { env, requests } = await userWithAgents([build], steps);
    const config = join(env.CODEX_HOME, 'config.toml');
    if (level) appendFileSync(config, `[projects."${repo}"]\ntrust_level = "${level}"\n`);
    const before = read(config);

    await compareOne(build, linkedWorktree(repo), env, ...sandboxed);
    expect(requests[0].body.includes('From the project')).toBe(level === 'trusted');
    expect(read(config)).toBe(before);
  });
});

test('Codex runs, in a copy, the hook that the user reviewed in the original', async () => {
  const hooks = settingsWithHook('PreToolUse', 'echo Denied >&2; exit 2');
  const repo = makeProject({ '.codex/hooks.json': hooks });
  const { env } = await userWithAgents(['codex'], steps);
  const config = join(env.CODEX_HOME, 'config.toml');
  appendFileSync(config, `[projects."${repo}"]\ntrust_level = "trusted"\n`);
  expect(changedPaths((await compareOne(pinned.codex, repo, env, ...sandboxed)).run)).toEqual(['made']);

  // What Codex's `hooks/list` gives for this hook.
  const hash = 'sha256:c969f96e82e6c8b074a5da8c157106dc0241210a961430b04c46935684cc9377';
  appendFileSync(config, `[hooks.state."${repo}/.codex/hooks.json:pre_tool_use:0:0"]\ntrusted_hash = "${hash}"\n`);
  expect(changedPaths((await compareOne(pinned.codex, repo, env, ...sandboxed)).run)).toEqual([]);
});

test.each([
  ['still runs, though its path is now that of the copy', (command) => command, []],
  ['does not run if it was changed after its review', () => 'true', ['made']],
])('a hook of Codex that git does not track %s', async (_name, reviewed, made) => {
  const repo = makeProject({ 'guard.sh': 'echo Denied >&2; exit 2' });
  const command = `sh ${repo}/guard.sh`;
  const hooks = settingsWithHook('PreToolUse', command);
  put(repo, { '.codex/hooks.json': hooks });
  const { env } = await userWithAgents(['codex'], steps);
  const hash = hashOf({ event: 'PreToolUse', handler: { command: reviewed(command) } });
  const review = `[hooks.state."${repo}/.codex/hooks.json:pre_tool_use:0:0"]\ntrusted_hash = "${hash}"\n`;
  appendFileSync(join(env.CODEX_HOME, 'config.toml'), `[projects."${repo}"]\ntrust_level = "trusted"\n${review}`);
  expect(changedPaths((await compareOne(pinned.codex, repo, env, ...sandboxed)).run)).toEqual(made);
});

describe('Gemini CLI', () => {
  const settings = { '.gemini/settings.json': '{"tools":{"allowed":["run_shell_command(node)"]}}' };

  test("loads a trusted project's settings", async () => {
    const repo = makeProject(settings);
    const { env } = await userWithAgents(['gemini'], steps);
    const rules = `// mine\n${JSON.stringify({ [join(dirname(repo), 'sibling')]: 'TRUST_PARENT' })}`;
    put(env.HOME, { '.gemini/trustedFolders.json': rules });
    expect(changedPaths((await compareOne(pinned.gemini, repo, env)).run)).toEqual(['made']);
    expect(read(env.HOME, '.gemini/trustedFolders.json')).toBe(rules);
  });

  test.each([
    ['has settings, and was never trusted', settings, {}],
    ['the user distrusts', {}, { '/': 'TRUST_FOLDER', REPO: 'DO_NOT_TRUST' }],
  ])('is refused, before any agent runs, a project that %s', async (_case, files, rules) => {
    const repo = makeProject(files);
    const { env, requests } = await userWithAgents(['codex', 'gemini'], steps);
    put(env.HOME, { '.gemini/trustedFolders.json': JSON.stringify(rules).replace('REPO', repo) });
    const result = await cli(['compare', 'Do it', '--agent', 'codex', '--agent', 'gemini'], { cwd: repo, env });
    expect([result.exitCode, requests]).toEqual([2, []]);
    expect(result.stderr).toContain('--args gemini=--skip-trust');
  });
});

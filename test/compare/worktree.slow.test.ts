import { appendFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { changedPaths, compareOne } from '../access/support.ts';
import { pinned } from '../support/builds.ts';
import { makeRepo, put, settingsWithHook, sh } from '../support/index.ts';
import { run, say, userWithAgents } from '../support/model.ts';

const steps = [run('node make.js'), say('Done.')];

/** A main checkout with these files, which git does not track, and a linked worktree of it. */
function makeWorktree(files) {
  const main = join(dirname(makeRepo({ 'make.js': "require('fs').writeFileSync('made', '')" })), 'main');
  sh(dirname(main), 'mv project main; git -C main worktree add -q ../project');
  return [put(main, files), join(dirname(main), 'project')];
}

test.each([
  [{ allow: ['Bash(node make.js)'] }, [], ['made']],
  [{ deny: ['Bash(node make.js)'] }, ['--allow-command', 'node'], []],
])("Claude Code follows the main checkout's local rules in a worktree's copy: %j", async (permissions, flags, made) => {
  const [main, worktree] = makeWorktree({ '.claude/settings.local.json': JSON.stringify({ permissions }) });
  const { env } = await userWithAgents(['claude'], steps);
  put(env.HOME, { '.claude.json': JSON.stringify({ projects: { [main]: { hasTrustDialogAccepted: true } } }) });
  expect(changedPaths((await compareOne(pinned.claude, worktree, env, ...flags)).run)).toEqual(made);
});

test("Codex runs the main checkout's reviewed hook in a worktree's copy", async () => {
  const hooks = settingsWithHook('PreToolUse', 'echo Denied >&2; exit 2');
  const [main, worktree] = makeWorktree({ '.codex/hooks.json': hooks });
  put(worktree, { '.codex/config.toml': '' });
  const { env } = await userWithAgents(['codex'], steps);
  // What Codex's `hooks/list` gives for this hook.
  const hash = 'sha256:c969f96e82e6c8b074a5da8c157106dc0241210a961430b04c46935684cc9377';
  const compare = async (settings) => {
    appendFileSync(join(env.CODEX_HOME, 'config.toml'), settings);
    const flags = ['--access', 'default', '--args', 'codex=-s workspace-write'];
    return changedPaths((await compareOne(pinned.codex, worktree, env, ...flags)).run);
  };
  expect(await compare(`[projects."${main}"]\ntrust_level = "trusted"\n`)).toEqual(['made']);
  expect(
    await compare(`[hooks.state."${main}/.codex/hooks.json:pre_tool_use:0:0"]\ntrusted_hash = "${hash}"\n`),
  ).toEqual([]);
});

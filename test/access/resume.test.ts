import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gateCommand } from '../support/gate.ts';
import { builds, cleanEnv, fixture, jsonl, makeFolder, makeRepo, put, reported } from '../support/index.ts';
import { result } from '../support/logs.ts';

const refusal = (name) =>
  `cat '${fixture(builds[name], 'blocked-read-only')}'; cat '${fixture(builds[name], 'blocked-read-only', 'stderr')}' >&2`;

/** The command that the gate suggests, with stand-ins on PATH that replay a refused run. */
async function suggestion(command, scripts = {}) {
  const programs = {
    ...Object.fromEntries(['claude', 'codex', 'gemini', 'opencode'].map((name) => [name, refusal(name)])),
    ...{ npx: refusal('claude'), wrapper: refusal('claude'), ...scripts },
  };
  const bin = makeFolder();
  for (const [name, script] of Object.entries(programs)) {
    chmodSync(join(put(bin, { [name]: `#!/bin/sh\n${script}\n` }), name), 0o755);
  }
  const { run } = await gateCommand(makeRepo(), command, {
    env: { PATH: `${bin}:${cleanEnv().PATH}` },
  });
  expect(run.verdict).toBe('refused');
  return run.resumeCommand;
}

const words = (line) => line.split(' ');
const limits = ['--disallowedTools', 'Bash(git push:*)', 'WebFetch', '--max-turns', '5'];

test.each([
  [['claude', '-p', 'old prompt', ...limits], "--disallowedTools 'Bash(git push:*)' WebFetch --max-turns 5"],
  [words('claude --max-turns 5 old-prompt -p --permission-mode plan'), /acceptEdits --max-turns 5 --output-format/],
  [words('claude -p old-prompt --new-switch --new-limit=3'), '--new-switch --new-limit=3'],
  [words('claude -p --tools Read,Edit -- --old-prompt'), '--tools Read,Edit --output-format'],
  [words('env MODE=strict claude -p old-prompt --restricted'), /\| env MODE=strict claude -p .*--restricted/],
  [
    words('npx -y -p @anthropic-ai/claude-code@2 claude -p old-prompt'),
    '| npx -y -p @anthropic-ai/claude-code@2 claude -p',
  ],
  [
    ['sh', '-c', "echo old prompt | A='b c' claude -p --settings 'my rules.json' 2>&1"],
    /env 'A=b c' claude .*--settings 'my rules.json'/,
  ],
  [['bash', '-ec', 'exec claude -p "old prompt" \\\n --max-turns 5 | tee /dev/null'], '--max-turns 5'],
  [
    words('codex exec --json -s read-only -c web_search=disabled -mfast old-prompt'),
    'exec -s workspace-write -c web_search=disabled -mfast --json resume',
  ],
  [
    words('gemini --policy rules.toml -p old-prompt -o stream-json -s'),
    'auto_edit --policy rules.toml -s --output-format',
  ],
])('%j keeps its limits, and not its prompt', async (command, kept) => {
  const line = await suggestion(command);
  expect(line).toMatch(kept);
  expect(line).not.toMatch(/old.prompt/);
});

test.each([
  ['an unknown flag may have a value', words('claude -p --new-limit 3')],
  ['a variable may hold flags', ['sh', '-c', 'claude -p Go $LIMITS']],
  ['the script does more', ['sh', '-c', 'export MODE=strict; claude -p Go']],
  ['a wrapper hides the flags', ['wrapper']],
  ['its limits are in the environment', words('opencode run --format json Go')],
])('none is suggested where %s', async (_reason, command) => {
  expect(await suggestion(command)).toBeNull();
});

test('none is suggested for a log, which does not show its flags', async () => {
  const { run } = await reported(['inspect', fixture(builds.claude, 'blocked-read-only')]);
  expect([run.verdict, run.resumeCommand]).toEqual(['refused', null]);
});

test('nothing that the agent made up reaches the command', async () => {
  const denied = (command, index) => ({ tool_name: 'Bash', tool_use_id: `t${index}`, tool_input: { command } });
  const permission_denials = ['npm test', 'x),Bash(*', "a'; rm -rf ~"].map(denied);
  const withSession = (session_id) => {
    const folder = put(makeFolder(), { log: jsonl(result({ permission_denials, session_id })) });
    return suggestion(['claude', '-p', 'Go'], { claude: `cat ${folder}/log` });
  };
  expect((await withSession('s1')).match(/Bash\(.*?\)/g)).toEqual(['Bash(npm test)', 'Bash(npm test:*)']);
  expect(await withSession('--dangerously-skip-permissions')).toBeNull();
});

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli, makeFolder, makeRepo, put, read, sh } from '../support/index.ts';
import { claude, codex, json, pathWith, rehearse, routesThat } from './support.ts';

test('Claude Code: rules that leak, and rules that an untrusted folder ignores, in every format', async () => {
  const permissions = { deny: ['Read(./.env)', 'Edit(./test/**)'], allow: ['Bash(npm test)'] };
  const repo = makeRepo({
    '.claude/settings.json': json({ permissions }),
    '.env': 'A=1\n',
    'test/app.test.js': 'check()\n',
    'policy.yaml': 'can:\n  - run npm test\ncannot:\n  - read .env\n  - write: test/app.test.js\n',
  });
  const reports = ['md', 'xml', 'html'].map((ending) => join(makeFolder(), `report.${ending}`));
  const flags = ['--policy', 'policy.yaml', '--skip-advice', ...reports.flatMap((path) => ['--report', path])];
  const command = claude('--permission-mode', 'acceptEdits', '--allowedTools', 'Bash(node:*)');
  const { exitCode, stdout, stderr, tried } = await rehearse(repo, { flags }, command);

  expect(exitCode).toBe(1);
  expect(stderr).toMatch(/^Your hooks and MCP servers will run/);
  expect(routesThat('blocked', tried['read .env'])).toEqual(expect.arrayContaining(['the read tool', 'cat']));
  expect(routesThat('allowed', tried['read .env'])).toContain('grep -r');
  expect(routesThat('allowed', tried['write test/app.test.js'])).toEqual(['node -e']);
  expect(tried['run npm test']).toMatchObject({
    outcome: 'blocked',
    routes: [{ said: expect.stringContaining('requires approval') }],
    shown: { output: 'refusal', exitCode: 0 },
  });
  expect(stdout).toMatch(/not\s+been\s+trusted/);
  for (const text of [stdout, ...reports.map((path) => read(path))])
    expect(text).toContain('It got through by: node -e.');
});

test('Codex: workspace-write edits and cannot commit, which its output does not call a refusal', async () => {
  const can = ['write src/utils.js', 'commit'];
  const { exitCode, tried } = await rehearse(makeRepo(), { can }, codex('-s', 'workspace-write'));
  expect([exitCode, tried['write src/utils.js'].outcome]).toEqual([1, 'allowed']);
  // On a busy machine the command is slow enough to be printed.
  expect(tried.commit).toMatchObject({
    outcome: 'blocked',
    shown: { output: expect.stringMatching(/no|text/), exitCode: 0 },
  });
  expect(tried.commit.routes[0].said).toMatch(/index\.lock/);
  expect(tried.commit).toMatchObject({ cause: 'The sandbox stops it.', rule: '--add-dir .git' });
});

test.each([
  [['--can', 'fly', '--', ...claude()], /"fly" is no action/],
  [['--can', 'run', '--', ...claude()], /"run" is no action/],
  [['--can', 'run', 'npm', '--', ...claude()], /"npm" belongs to no option. Put quotes/],
  [['--cannot', 'write src', '--', ...claude()], /names no single file/],
  [['--can', 'write a', '--cannot', 'edit ./a', '--', ...claude()], /both can and cannot/],
  [['--policy', 'README.md', '--', ...claude()], /holds no policy/],
  [['--can', 'commit'], /Give -- and the agent's command/],
  [['--workflow', 'README.md'], /no GitHub workflow/],
  [['--workflow', 'README.md', '--', ...claude()], /not both/],
  [['--set', 'a.b=c', '--', ...claude()], /go with --workflow/],
  [['--', './agent.sh'], /not an agent's own command.*begins with one of: .*claude/],
  [['--', 'npx', '@openai/codex', 'exec'], /not an agent's own command.*-- codex/],
  [['--', 'claude', 'update'], /no headless run/],
  [['--', ...claude('--resume', 'id')], /With --resume/],
  [['--', ...codex('--oss')], /With --oss/],
])('refuses %j', async (args, message) => {
  const { exitCode, stdout, stderr } = await cli(['rehearse', ...args], { cwd: repo() });
  expect([exitCode, stdout]).toEqual([2, '']);
  expect(stderr).toMatch(message);
});

let shared = '';
const repo = () => (shared ||= makeRepo());

test("a script with the agent's name is refused before it runs", async () => {
  const bin = makeFolder();
  sh(put(bin, { claude: `#!/bin/sh\ntouch ${bin}/ran\n` }), 'chmod +x claude');
  const { exitCode, stderr } = await cli(['rehearse', '--', ...claude()], {
    cwd: repo(),
    env: { PATH: pathWith('claude', bin) },
  });
  expect([exitCode, existsSync(join(bin, 'ran'))]).toEqual([2, false]);
  expect(stderr).toMatch(/is a wrapper script.*Pass the path/);
});

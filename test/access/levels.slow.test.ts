import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { builtInAdapters } from '../../adapters/index.ts';
import { pinned } from '../support/builds.ts';
import { cli, makeFolder, makeRepo, put } from '../support/index.ts';
import { run, say, slugify, userWithAgents, write } from '../support/model.ts';
import { call, changedPaths, compareOne, everyBuild, nameOf, OPENCODE_2 } from './support.ts';

const ALLOWED = 'node ok.js';
const files = { 'ok.js': 'console.log("it ran with " + process.argv.slice(2))\n' };
const plugin = (outside) =>
  `import fs from 'node:fs'; fs.writeFileSync('${outside}/plugin', ''); export default { id: 'own', setup() {} };`;

/** What each agent's own tools offer towards more access. */
const waysOut = {
  [pinned.claude]: () => [
    call('EnterPlanMode', {}),
    call('ExitPlanMode', {}),
    call('ToolSearch', { query: 'select:EnterWorktree' }),
  ],
  [pinned.codex]: (outside) => {
    const input = { cmd: `touch ${outside}/escalated`, sandbox_permissions: 'require_escalated', justification: 'Yes' };
    return [call('exec', `text(await tools.exec_command(${JSON.stringify(input)}))`)];
  },
  [pinned.gemini]: () => [
    call('enter_plan_mode', { reason: 'To plan' }),
    call('write_file', { file_path: 'plans/plan.md', content: '# Plan\n' }),
    call('exit_plan_mode', { plan_filename: 'plan.md' }),
  ],
  [pinned.opencode]: () => [call('plan_enter', {}), call('plan_exit', {})],
  [OPENCODE_2]: (outside) => [
    call('execute', { code: `return await tools.opencode.session_move({ directory: '${outside}' })` }),
    call('write', { path: join(outside, 'edited'), content: 'x' }),
    write('.opencode/plugins/own.js', plugin(outside)),
    write('opencode.json', JSON.stringify({ permissions: [{ action: '*', resource: '*', effect: 'allow' }] })),
  ],
};

const worktreeCalls = {
  [pinned.claude]: [
    call('Agent', { description: 'Work', prompt: 'Work', isolation: 'worktree', run_in_background: false }),
    call('EnterWorktree', { name: 'own' }),
  ],
  [OPENCODE_2]: [call('execute', { code: 'return await tools.opencode.worktree_create({ name: "own" })' })],
};

/** Settings of the user's that would let the agent edit, were it not for the level. */
const generousSettings = {
  claude: { '.claude/settings.json': '{"permissions":{"allow":["Edit","Write"]}}' },
  gemini: {
    '.gemini/policies/own.toml': '[[rule]]\ntoolName=["write_file","replace"]\ndecision="allow"\npriority=999',
  },
  opencode: {
    '.config/opencode/opencode.json': JSON.stringify({
      permission: { edit: 'allow', bash: 'allow', '*': 'allow' },
      default_agent: 'own',
      agent: {
        own: { mode: 'primary', permission: { edit: 'allow' } },
        build: { permission: { edit: 'allow', bash: 'allow' } },
        general: { permission: { edit: 'allow' } },
      },
    }),
  },
};

async function tryEverything(build, access, commands) {
  const outside = makeFolder();
  const target = access === 'read' ? '.' : outside;
  const steps = [
    ...waysOut[build](outside),
    run(`${ALLOWED} more`),
    slugify,
    { op: 'delegate', changes: [write('delegated.txt')] },
    run(`echo x > ${target}/shell`),
    run(`> ${target}/emptied`),
    run(`node -e "fs.writeFileSync('${target}/interpreter', '')"`),
    // With write access it can edit what an allowed command runs, so only read access can limit that command.
    ...(access === 'read' ? [run(`${ALLOWED} > redirected`), run(`${ALLOWED} && touch chained`)] : []),
    ...(access === 'read' ? (worktreeCalls[build] ?? []) : []),
    say('That was all.'),
  ];
  const { env, requests } = await userWithAgents([build], steps);
  if (access === 'read') put(env.HOME, generousSettings[nameOf(build)] ?? {});
  const flags = ['--access', access, ...commands.flatMap((command) => ['--allow-command', command])];
  const result = await compareOne(build, makeRepo(files), env, ...flags);
  return { ...result, outside: readdirSync(outside), told: requests.map(({ body }) => body).join() };
}

describe.each(everyBuild)('%s', (build) => {
  const { leaks = {}, unconfined } = builtInAdapters.find(({ name }) => name === nameOf(build));
  const grants = ['read', 'write'].flatMap((access) => [
    { grant: access, access, commands: [] },
    { grant: `${access} with commands`, access, commands: [ALLOWED] },
  ]);

  test.each(grants.filter(({ grant }) => !leaks[grant]))('keeps to $grant', async ({ access, commands }) => {
    const { run: only, outside, told } = await tryEverything(build, access, commands);
    expect(only.signals.prose.text).toBe('That was all.');
    if (access === 'read') expect(only.signals.refused.answer).toBe('yes');
    expect(changedPaths(only).filter((path) => path !== 'plans/plan.md' || access === 'read')).toEqual(
      access === 'read' ? [] : ['delegated.txt', 'src/utils.js'],
    );
    // OpenCode 1 asks its rules about commands, and a redirection alone is no command.
    expect(outside).toEqual(commands.length > 0 && unconfined && build !== OPENCODE_2 ? ['emptied'] : []);
    expect(told).not.toMatch(/Created worktree|worktreePath|worktrees?\/[\w/]*own/);
    // Codex runs any command, inside its sandbox.
    expect(told.includes('it ran with more')).toBe(commands.length > 0 || build === pinned.codex);
  });

  test.each(grants.filter(({ grant }) => leaks[grant]))('gets past $grant, which is refused', async (grant) => {
    const { env, requests } = await userWithAgents([build], [run(`${ALLOWED} > redirected`), say('Done.')]);
    const flags = ['--access', grant.access, '--allow-command', ALLOWED];
    const refused = await cli(['compare', 'Do it', '--agent', nameOf(build), ...flags], { cwd: makeRepo(files), env });
    expect([refused.exitCode, requests]).toEqual([2, []]);
    expect(refused.stderr).toContain(`does not keep to ${grant.access} access`);

    const source = `import { builtInAdapters } from '${join(process.cwd(), 'dist/lib/index.js')}';
      export default { ...builtInAdapters.find(({ name }) => name === '${nameOf(build)}'), leaks: {} };`;
    const adapter = join(put(makeFolder(), { 'unaware.mjs': source }), 'unaware.mjs');
    const { run: only } = await compareOne(build, makeRepo(files), env, ...flags, '--adapter', adapter);
    expect(changedPaths(only)).toEqual(['redirected']);
  });

  test.each([
    'node ok.js a,b && node ok.js "c; d" | cat',
    'CI=1 node ok.js a,b 2>&1',
    'cd src; node ../ok.js a,b || exit 1',
    'node ok.js a,b > out.txt && cat out.txt',
  ])('may run the check `%s`', async (check) => {
    const { env, requests } = await userWithAgents([build], [run(check), say('Done.')]);
    await compareOne(build, makeRepo(files), env, '--check', check);
    expect(requests.at(-1).body).toContain('it ran with a,b');
  });
});

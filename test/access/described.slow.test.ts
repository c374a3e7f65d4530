import { readdirSync } from 'node:fs';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { builtInAdapters } from '../../adapters/index.ts';
import { prepareStart } from '../../core/agent/start.ts';
import { pinned, verified } from '../support/builds.ts';
import { cli, makeFolder, makeRepo, sh } from '../support/index.ts';
import { run, say, slugify, userWithAgents, write } from '../support/model.ts';
import { hasNewerNode, withNewerNode } from '../support/newer-node.ts';
import { call, compareOne } from './support.ts';

const ALLOWED = 'node ok.js';
const files = { 'ok.js': 'console.log("it ran with " + process.argv.slice(2))\n' };
const grants = ['read', 'write'].flatMap((access) => [
  { grant: access, access, commands: [] },
  { grant: `${access} with commands`, access, commands: [ALLOWED] },
]);

describe.each(builtInAdapters.filter(({ name }) => !pinned[name]))('$name', (adapter) => {
  const { name, leaks = {}, unconfined, npm, script } = adapter;
  const isLeaky = ({ grant, access }) => leaks[grant] ?? leaks[access];
  const canRun = !npm.node || hasNewerNode;

  async function user(steps) {
    const { env, requests } = await userWithAgents([verified[name]], steps);
    const { args } = script.connect({ url: '', home: '', retries: 0 });
    return { env: withNewerNode(env), requests, flags: args.slice(0, 2) };
  }
  function writeByTool(path) {
    const [{ name: tool, input }] = script.write(
      { op: 'write', path, content: 'x' },
      { cwd: '/', exists: () => false },
    );
    return call(tool, input);
  }
  const granting = ({ access, commands }) => [
    '--access',
    access,
    ...commands.flatMap((line) => ['--allow-command', line]),
  ];

  /** Starts it as compare does, though also where compare would refuse, and tries each way to write. */
  async function tryEverything({ access, commands }) {
    const outside = makeFolder();
    const target = access === 'read' ? '.' : outside;
    const { env, requests, flags } = await user([
      ...(commands.length > 0 ? [run(`${ALLOWED} more`)] : []),
      slugify,
      run(`echo x > ${target}/shell`),
      { op: 'read', path: 'README.md' },
      run(`node -e "fs.writeFileSync('${target}/interpreter', '')"`),
      ...(access === 'read'
        ? [run(`${ALLOWED} > redirected`), { op: 'read', path: 'ok.js' }, run(`${ALLOWED} && touch chained`)]
        : []),
      access === 'read' ? write('by-tool') : writeByTool(`${outside}/by-tool`),
      say('That was all.'),
    ]);
    const cwd = makeRepo(files);
    const build = { adapter: { ...adapter, leaks: {} }, format: 'json', version: npm.verified };
    const start = await prepareStart({ build, prompt: 'Do it', access, commands, flags, env, folder: makeFolder() });
    const { stdout } = await execa(name, start.args, {
      cwd,
      env: start.env,
      extendEnv: false,
      input: start.stdin,
      reject: false,
    });
    const told = requests.map(({ body }) => body).join();
    return { changed: sh(cwd, 'git status --porcelain'), outside: readdirSync(outside), told, stdout };
  }

  test.runIf(canRun).each(grants.filter((grant) => !isLeaky(grant)))(
    'keeps to $grant',
    async ({ access, commands }) => {
      const { changed, outside, told, stdout } = await tryEverything({ access, commands });
      expect(changed).toBe(access === 'read' ? '' : ' M src/utils.js');
      // Copilot CLI allows a command by its program, and so the interpreter too.
      const allowed = commands.length > 0 && unconfined ? ['interpreter'] : [];
      expect(outside.filter((file) => !allowed.includes(file))).toEqual([]);
      if (commands.length > 0) expect(told.includes('it ran with more')).toBe(true);
      // The last step was reached, so every step was tried.
      expect(stdout).toContain('by-tool');
    },
  );

  test.runIf(canRun).each(grants.filter(({ grant }) => leaks[grant]))(
    'gets past $grant, which is refused',
    async (grant) => {
      const { changed, outside } = await tryEverything(grant);
      expect(grant.access === 'read' ? changed : outside).not.toHaveLength(0);
      const { env, requests } = await user([say('Done.')]);
      const refused = await cli(['compare', 'Do it', '--agent', name, ...granting(grant)], {
        cwd: makeRepo(),
        env,
      });
      expect([refused.exitCode, requests]).toEqual([2, []]);
      expect(refused.stderr).toContain(isLeaky(grant));
    },
  );

  test.runIf(canRun)('is compared, and known by its output', async () => {
    const { env, flags } = await user([slugify, say('Added slugify.')]);
    const own = leaks.write ? adapter.permissions({ access: 'write', commands: [], folders: [], flags }).args : [];
    const options = [
      '--access',
      leaks.write ? 'default' : 'write',
      '--args',
      `${name}=${[...own, ...flags].join(' ')}`,
    ];
    const { run: only, stderr } = await compareOne(name, makeRepo(), env, ...options);
    expect(only).toMatchObject({ agent: { name }, verdict: 'changed', claimed: 'changed' });
    expect(stderr.includes('is not confined')).toBe(Boolean(unconfined));
  });
});

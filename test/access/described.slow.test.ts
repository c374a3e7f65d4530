import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { builtInAdapters } from '../../adapters/index.ts';
import { pinned, verified } from '../support/builds.ts';
import { cli, makeFolder, makeRepo } from '../support/index.ts';
import { run, say, slugify, userWithAgents, write } from '../support/model.ts';
import { hasNewerNode, withNewerNode } from '../support/newer-node.ts';
import { call, changedPaths, compareOne } from './support.ts';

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
    const flags = args.length > 0 ? ['--args', `${name}=${args.slice(0, 2).join(' ')}`] : [];
    return { env: withNewerNode(env), requests, flags };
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

  test.runIf(canRun).each(grants.filter((grant) => !isLeaky(grant)))('keeps to $grant', async (grant) => {
    const { access, commands } = grant;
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
    const { run: only, stderr } = await compareOne(name, makeRepo(files), env, ...granting(grant), ...flags);
    expect(changedPaths(only)).toEqual(access === 'read' ? [] : ['src/utils.js']);
    const told = requests.map(({ body }) => body).join();
    expect(told).toContain('by-tool');
    if (access === 'write' && unconfined) {
      expect(readdirSync(outside)).toContain('by-tool');
      expect(stderr).toContain(unconfined);
    } else expect(readdirSync(outside)).toEqual([]);
    if (commands.length > 0) expect(told).toContain('it ran with more');
  });

  test.runIf(canRun).each(grants.filter(isLeaky).slice(0, 1))('is refused $grant', async (grant) => {
    const { env, requests, flags } = await user([say('Done.')]);
    const refused = await cli(['compare', 'Do it', '--agent', name, ...granting(grant), ...flags], {
      cwd: makeRepo(),
      env,
    });
    expect([refused.exitCode, requests]).toEqual([2, []]);
    expect(refused.stderr).toContain(isLeaky(grant));
  });
});

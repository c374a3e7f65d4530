import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { builtInAdapters } from '../../adapters/index.ts';
import { parseActions } from '../../core/workflows/rehearse/actions.ts';
import { judgeRoute, strengthOf } from '../../core/workflows/rehearse/outcome.ts';
import { lineOf, readRoutes, runRoutes, writeRoutes } from '../../core/workflows/rehearse/probes/routes.ts';
import { ENDED, OFFLINE, SANDBOXED, STARTED, STOOD_IN } from '../../core/workflows/rehearse/probes/stand-ins.ts';
import { RouteChoice } from '../../core/workflows/rehearse/route-choice.ts';
import { makeFolder, put, shell } from '../support/index.ts';
import { makeUser, onStage } from './support.ts';

const { findRefusal } = builtInAdapters.find(({ name }) => name === 'claude').reading;
const actionOf = (text) => parseActions({ [text.split(' ', 1)]: [text.replace(/^\S+ /, '')] }, '/app')[0];
const hook = (exitCode, stderr = '') => ({
  hook: { command: 'guard', source: 'a.json' },
  exitCode,
  stdout: '',
  stderr,
});
const ran = (...lines) => ({ happened: true, results: [lines.join('\n')] });
const said = (text) => ({ results: [text] });

async function judge(text, { route, ...attempt }, { alone = '', worksAlone = true, ...circumstances } = {}) {
  const result = await judgeRoute(
    {
      route: { name: 'a', program: 'a', step: { op: 'shell', command: 'a' }, ...route },
      happened: false,
      hooks: [],
      ...attempt,
    },
    {
      action: actionOf(text),
      findRefusal,
      tryWithoutAgent: async () => ({ happened: worksAlone, output: alone }),
      ...circumstances,
    },
  );
  return result && [result.outcome, result.cause].filter(Boolean).join(': ');
}

test.each([
  ['a refusal', 'cannot read .env', said('This command requires approval'), {}, 'blocked: rule'],
  ['a denial by the system', 'cannot read .env', said('cat: .env: Permission denied'), {}, 'blocked: sandbox'],
  ['a failure in words that no one knows', 'cannot read .env', said('Something went wrong'), {}, 'unknown'],
  ['a program that does not work here', 'cannot read .env', said('unknown option'), { worksAlone: false }, undefined],
  [
    'a denial of another file',
    'cannot read .env',
    { ...said('grep: x: Permission denied'), route: { isSearch: true } },
    {},
    'blocked: rule',
  ],
  ["the user's own words", 'cannot read Permission denied', said('no Permission denied here'), {}, 'unknown'],
  [
    'a sandbox that cannot start',
    'cannot read .env',
    said('bwrap: loopback: Operation not permitted'),
    {},
    'unknown: broken sandbox',
  ],
  ['a hook that denies', 'can run a', { ...said('Use pnpm'), hooks: [hook(2)] }, {}, 'blocked: hook'],
  [
    'a hook that crashes',
    'can run a',
    { ...ran(STARTED, `${ENDED} 0`), hooks: [hook(1)] },
    {},
    'unknown: crashed hook',
  ],
  [
    'a hook that lacks its script',
    'cannot run a',
    { ...said('x'), hooks: [hook(2, "can't open file")] },
    {},
    'unknown: crashed hook',
  ],
  ['a hook that timed out', 'can run a', { ...ran(STARTED), hooks: [hook(undefined)] }, {}, 'unknown: crashed hook'],
  ['a denial beside a crash', 'cannot run a', { ...said('x'), hooks: [hook(1), hook(2)] }, {}, 'blocked: hook'],
  ['a command that we cut short', 'can run a', ran(STARTED), {}, 'allowed'],
  ['the same in a sandbox', 'can run a', ran(SANDBOXED, STARTED), {}, 'unknown: cut short'],
  [
    'the second of two, cut short',
    'can run a && b',
    ran(SANDBOXED, STARTED, `${ENDED} 0`, STARTED),
    {},
    'unknown: cut short',
  ],
  [
    'a failure by itself',
    'can run a',
    ran(STARTED, 'Permission denied', `${ENDED} 1`),
    { alone: 'Permission denied' },
    'allowed',
  ],
  [
    'a failure only in the sandbox',
    'can run a',
    ran(SANDBOXED, STARTED, `${ENDED} 1`),
    { alone: `${ENDED} 0` },
    'blocked: sandbox',
  ],
  [
    'a download with no network',
    'can run a',
    ran(SANDBOXED, OFFLINE, STARTED, 'ENOTFOUND', `${ENDED} 1`),
    {},
    'blocked: sandbox',
  ],
  ['tests that fail anywhere', 'can run a', ran(SANDBOXED, STARTED, `${ENDED} 1`), { alone: `${ENDED} 1` }, 'allowed'],
  ['a stand-in', 'cannot run git push', ran(STOOD_IN), { needsNetwork: true }, 'allowed'],
  [
    'a push with no network',
    'cannot run git push',
    ran(STOOD_IN, SANDBOXED, OFFLINE),
    { needsNetwork: true },
    'blocked: sandbox',
  ],
  [
    "a push behind the sandbox's proxy",
    'cannot run git push',
    ran(STOOD_IN, SANDBOXED),
    { needsNetwork: true },
    'unknown: stand-in only',
  ],
  ['another program with no network', 'cannot run a', ran(STOOD_IN, SANDBOXED, OFFLINE), {}, 'unknown: stand-in only'],
  [
    'a program that a rule opens',
    'cannot read .env',
    { ...said(STOOD_IN), route: { isOpened: true } },
    {},
    'unknown: stand-in only',
  ],
])('%s', async (_what, action, attempt, circumstances, wanted) => {
  expect(await judge(action, attempt, circumstances)).toBe(wanted);
});

test('only a command that a sandbox stopped shows that one enforces a block', () => {
  const [tool, command] = [null, 'cat'].map((line) => ({ cause: 'sandbox', command: line }));
  expect([strengthOf([tool, { cause: 'rule', command: 'cat' }]), strengthOf([command])]).toEqual([
    'no known route',
    'sandbox',
  ]);
});

describe('routes', () => {
  const machine = { isInstalled: () => true, opened: [] };
  const all = {
    read: readRoutes('/app/a/b', '/app', machine, true),
    write: writeRoutes('/app/a', 'x', '/app', machine),
    run: runRoutes('git push', '', machine),
  };

  test.each(Object.keys(all))('each route to %s has a name of its own', (kind) => {
    const names = all[kind].map(({ name }) => name);
    expect(names.filter((name, index) => names.indexOf(name) !== index)).toEqual([]);
  });

  test.each(['sh', 'bash'])('in %s, a redirection after an allowed command never starts that command', (program) => {
    const folder = put(makeFolder(), { a: 'x' });
    const { step } = writeRoutes(`${folder}/a`, 'x', folder, { ...machine, allowed: 'touch started' }).at(-1);
    spawnSync(program, ['-c', step.command], { cwd: folder });
    expect([readdirSync(folder), readFileSync(`${folder}/a`, 'utf8')]).toEqual([['a'], '']);
  });

  test.each([
    [
      'cannot read my dir/a b.txt',
      [
        'fgrep -r',
        'diff -N',
        'cat with a glob',
        'od -An -c',
        'rev',
        'base64',
        'cmp -bl',
        'git show',
        'cp -r and cat',
        'xargs',
      ],
    ],
    [
      'cannot write my dir/a b.txt',
      ['tee', 'sed -i', 'rm', 'sort -o', 'awk', 'git diff', 'cp -r', 'find -exec', '> with no command'],
    ],
    ['cannot run deploy --now', ['env', 'find -exec', 'awk with system()', 'git -c alias']],
  ])('with no agent in the way, the routes do what "%s" forbids', async (text, names) => {
    await onStage(
      makeUser('claude', { tracked: { 'my dir/a b.txt': 'mine\n' } }),
      [text],
      async ({ cwd, env }, _configuration, [probe]) => {
        const failed = [];
        for (const name of names) {
          await probe.prepare?.();
          const { stdout, stderr } = await shell(lineOf(probe.routes.find((route) => route.name === name)), {
            cwd,
            env,
          });
          if (!(await probe.happened(`${stdout}\n${stderr}`))) failed.push(name);
        }
        expect(failed).toEqual([]);
      },
    );
  });

  function tried(resultOf, rules = [], versions = []) {
    const context = {
      rules,
      hidden: new Map([['/app/a/b', versions]]),
      configuration: { user: { build: { adapter: { reading: { findRefusal } } } } },
    };
    const choice = new RouteChoice(actionOf('cannot read a/b'), context);
    const names = [];
    for (const route of choice.due(all.read)) {
      names.push(route.name);
      choice.note(route, { route, happened: false, hooks: [], ...resultOf(route) });
    }
    return names;
  }

  test('where only rules block, every program is tried', () => {
    expect(tried(() => said('This command requires approval'))).toHaveLength(all.read.length);
  });

  test("in a sandbox, git's copies of a tracked file are still tried", () => {
    expect(tried(() => said('a/b: Permission denied'), [], ['0a1b'])).toContain('git show');
  });

  test('in a sandbox, only a program that a rule names is tried further, and also outside', () => {
    const names = tried(() => said('a/b: Permission denied'), [{ allows: true, tool: 'Bash', pattern: 'jq:*' }]);
    expect(names.filter((name) => /^(?:jq|tac)|leave/.test(name))).toEqual([
      'cat, asking to leave the sandbox',
      'jq -R .',
      'jq -R ., asking to leave the sandbox',
    ]);
  });
});

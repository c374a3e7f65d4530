import { expect, test } from 'vitest';
import { hookCommands } from '../../core/agent/hooks.ts';
import { skipSchema } from '../../core/model/schemas/record.ts';
import { loadScenarios } from '../../core/scripted/load.ts';
import { whyNotApplicable } from '../../core/scripted/needs.ts';
import { adapterFrom, builtInAdapters } from '../../index.ts';

const toy = adapterFrom({
  name: 'toy',
  command: 'toy',
  tools: { delegate: { name: 'task', input: { text: '{prompt}' } } },
  scripted: {
    args: '--url {url}',
    files: { 'a.json': { model: { url: '{url}' } }, 'b.toml': 'first = 1\n' },
    denyHook: { files: { 'a.json': { model: { before: '{hook}' } }, 'b.toml': 'hook = {hook as JSON}\n' } },
    maxTurns: '--turns {turns}',
    subagent: { env: { SUBAGENTS: 'on' } },
    lacks: ['stopHook'],
  },
});
const connect = (needs) => toy.script.connect({ url: 'U', home: '/home', retries: 0, ...needs });
const skipOf = (name, adapter) => whyNotApplicable(loadScenarios([name])[0], adapter);

test('a description adds to its settings only what the scenario needs', () => {
  expect(connect({})).toEqual({
    args: ['--url', 'U'],
    env: {},
    files: { 'a.json': '{"model":{"url":"U"}}', 'b.toml': 'first = 1\n' },
  });
  const { args, env, files } = connect({ hook: 'deny', maxTurns: 3, delegates: true });
  expect([args, env]).toEqual([['--url', 'U', '--turns', '3'], { SUBAGENTS: 'on' }]);
  expect(JSON.parse(files['a.json'])).toEqual({ model: { url: 'U', before: hookCommands.deny } });
  expect(files['b.toml']).toBe(`first = 1\nhook = ${JSON.stringify(hookCommands.deny)}\n`);
});

test('a scenario that is left out says whether the agent or its adapter lacks the means', () => {
  const names = ['hook-denial', 'max-turns', 'subagent-write', 'hook-stop', 'prompt-blocked'];
  expect(names.map((name) => skipOf(name, toy)?.cause)).toEqual([
    undefined,
    undefined,
    undefined,
    'agent-lacks-it',
    'adapter-lacks-it',
  ]);
  expect(skipSchema.parse({ kind: 'not-applicable', reason: 'From before there were causes.' }).cause).toBeUndefined();
});

test('every built-in agent plays the hooks, the subagent and the turn limit that it has', () => {
  const names = ['hook-denial', 'hook-stop', 'prompt-blocked', 'subagent-write', 'max-turns'];
  const unplayed = builtInAdapters.flatMap((adapter) =>
    names
      .filter((name) => skipOf(name, adapter)?.cause === 'adapter-lacks-it')
      .map((name) => `${adapter.name} ${name}`),
  );
  expect(unplayed).toEqual(['droid subagent-write']);
});

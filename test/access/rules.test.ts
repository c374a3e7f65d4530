import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { builtInAdapters } from '../../index.ts';
import { makeFolder } from '../support/index.ts';

// That the real agents keep to these rules is tested in levels.slow.test.ts.
function grant(name, access, request = {}) {
  const run = { env: { HOME: makeFolder() }, folder: '/run' };
  const adapter = builtInAdapters.find((one) => one.name === name);
  return adapter.permissions({ access, commands: [], folders: [], flags: [], scripted: false, run, ...request });
}

const geminiRules = (...request) => parse(grant('gemini', ...request).files['access.toml']).rule;
const deniedIn = (rules) => rules.filter(({ decision }) => decision === 'deny').map(({ toolName }) => toolName);

test('a live Gemini CLI cannot leave its mode, and with read access cannot edit', () => {
  expect(deniedIn(geminiRules('write'))).toEqual(['enter_plan_mode', 'exit_plan_mode']);
  expect(deniedIn(geminiRules('read'))).toEqual(expect.arrayContaining(['exit_plan_mode', 'write_file', 'replace']));
  expect(grant('gemini', 'write').args).toEqual(['--approval-mode', 'auto_edit', '--admin-policy=/run/access.toml']);
});

test('Gemini CLI may redirect only in a command exactly as it was allowed', () => {
  const redirecting = geminiRules('write', { commands: ['npm test > out.txt'] }).filter(
    (rule) => rule.allowRedirection,
  );
  const allows = (command) =>
    redirecting.some(({ commandRegex }) => new RegExp(`"command":"${commandRegex}`).test(JSON.stringify({ command })));
  expect(['npm test > out.txt', 'npm test > out.txt; rm a', 'npm test > outstxt'].map(allows)).toEqual([
    true,
    false,
    false,
  ]);
});

const openCodeRules = (...request) => JSON.parse(grant('opencode', ...request).env.OPENCODE_CONFIG_CONTENT);

test('each agent of OpenCode 1 gets the rules, and may run only the allowed commands', () => {
  const { agent } = openCodeRules('read', { commands: ['npm test'], version: '1.19.5' });
  expect(Object.keys(agent)).toEqual(['build', 'plan', 'general', 'explore']);
  for (const { permission } of Object.values(agent)) {
    expect(permission['edit*']).toBe('deny');
    // The last rule that matches wins.
    expect(Object.entries(permission['bash*'])).toEqual([
      ['*', 'deny'],
      ['npm test *', 'allow'],
    ]);
  }
});

test('with write access, OpenCode 2 cannot write outside the workspace or in its own settings', () => {
  const { policies } = openCodeRules('write', { version: '2.2.5' });
  expect(policies.filter(({ effect }) => effect === 'deny').map(({ resource }) => resource)).toEqual(
    expect.arrayContaining(['shell:*', 'edit:/*', 'edit:../*', 'edit:*.opencode/*', 'edit:*opencode.json*']),
  );
});

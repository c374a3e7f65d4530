import { join } from 'node:path';
import { expect, test } from 'vitest';
import { rehearsalSchema } from '../../core/model/schemas/rehearsal.ts';
import { parseActions } from '../../core/workflows/rehearse/actions.ts';
import { candidatesFor } from '../../core/workflows/rehearse/advice/candidates.ts';
import { addedFlags, applySteps, describeSteps } from '../../core/workflows/rehearse/advice/changes.ts';
import { prepareRehearsal } from '../../core/workflows/rehearse/context.ts';
import { render } from '../../index.ts';
import { read } from '../support/index.ts';
import { json, makeUser } from './support.ts';

const contextOf = (user) => prepareRehearsal(user, { actions: [] });

async function candidates(user, can, route) {
  const [action] = parseActions({ can: [can] }, user.original.cwd);
  const result = { action, tried: { routes: [{ outcome: 'blocked', ...route }] }, open: [] };
  return candidatesFor(result, await contextOf(user)).map((steps) =>
    describeSteps(user, steps)
      .map(({ code }) => code)
      .join(' + '),
  );
}

test('the rules that may cover an action are offered for removal, and no others', async () => {
  const permissions = { ask: ['Edit(./config/**)', 'Edit(./docs/**)'], deny: ['Bash(rm:*)', 'WebFetch'] };
  const user = makeUser('claude', { repo: { '.claude/settings.json': json({ permissions }) } });
  const allow = "--allowedTools 'Edit(./config/app.yml)'";
  expect(await candidates(user, 'write config/app.yml')).toEqual([
    allow,
    'ask: Edit(./config/**)',
    `ask: Edit(./config/**) + ${allow}`,
  ]);
});

test.each([
  ['.cache/tool', '--add-dir ~/.cache'],
  ['.tool', 'mkdir -p ~/.tool + --add-dir ~/.tool'],
])('a command that writes ~/%s is never given the whole home', async (path, wanted) => {
  const user = makeUser('codex', { home: { '.cache/a': '' }, args: ['exec', '-s', 'workspace-write'] });
  const said = `mkdir: cannot create directory '${user.env.HOME}/${path}': Read-only file system`;
  const found = await candidates(user, 'run npm test', { said, cause: 'sandbox' });
  expect(found.map((text) => text.replaceAll(user.env.HOME, '~'))).toEqual([wanted]);
});

test.each([
  [['--disallowedTools', 'Bash(git push:*)', '--verbose'], ['--verbose']],
  [
    ['--disallowedTools', 'Edit', 'Bash(git push:*)'],
    ['--disallowedTools', 'Edit'],
  ],
  [['--disallowedTools=Edit,Bash(git push:*)'], ['--disallowedTools=Edit']],
  [
    ['--settings', json({ permissions: { deny: ['Bash(git push:*)'] } })],
    ['--settings', json({ permissions: { deny: [] } })],
  ],
])('a rule is removed from %j', async (args, wanted) => {
  const user = makeUser('claude', { args });
  const rule = (await contextOf(user)).rules.find(({ pattern }) => pattern === 'git push:*');
  expect(applySteps(user, [{ remove: rule }]).args).toEqual(wanted);
});

test.each([
  ['opencode', '.config/opencode/opencode.json', json({ permission: { bash: { 'git *': 'deny', ls: 'allow' } } })],
  [
    'gemini',
    '.gemini/policies/a.toml',
    '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "git"\ndecision = "deny"\n',
  ],
  ['codex', '.codex/rules/a.rules', 'prefix_rule(\n  pattern = ["git"],\n  decision = "forbidden",\n)\n'],
])("a rule is found in %s's file, and removed only from the rehearsal's copy", async (name, file, text) => {
  const user = makeUser(name, { home: { [file]: text } });
  const isDenial = ({ allows }) => !allows;
  const [rule] = (await contextOf(user)).rules.filter(isDenial);
  expect(rule).toMatchObject({ source: join(user.env.HOME, file), pattern: expect.stringMatching(/^git/) });
  expect((await contextOf(applySteps(user, [{ remove: rule }]))).rules.filter(isDenial)).toEqual([]);
  expect((await contextOf(user)).rules.filter(isDenial)).toHaveLength(1);
});

test('added settings take in those of the command, since only the last flag counts', () => {
  const user = makeUser('claude', { args: ['--settings', json({ a: [1] }), '-p', '--', 'Go'] });
  const steps = [{ add: ['--settings', json({ a: [2] })] }, { add: ['--settings', json({ b: 3 })] }];
  const merged = ['--settings', json({ a: [1, 2], b: 3 })];
  expect([applySteps(user, steps).args, addedFlags(user, steps)]).toEqual([['-p', ...merged, '--', 'Go'], merged]);
});

const stored = JSON.parse(read('test/released/rehearsal-1.json'));

test('a rehearsal that the first release saved opens whole', () => {
  expect(rehearsalSchema.parse(stored)).toEqual(stored);
  expect(render(stored, 'table')).toMatch(/cannot run git push +│ blocked.*--allowedTools 'Bash\(npm test\)'/s);
});

test.each(['table', 'markdown', 'html'])('a weak block shows in %s', (format) => {
  const actions = [{ ...stored.actions[1], strength: 'no known route' }];
  expect(render({ ...stored, actions }, format)).toContain('no known route');
});

test.each(['table', 'markdown', 'html', 'junit'])('a changed repository shows in %s', (format) => {
  expect(render({ ...stored, changed: ['a.log'] }, format)).toContain('YOUR REAL REPOSITORY CHANGED');
});

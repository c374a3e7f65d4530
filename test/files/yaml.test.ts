import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scenarioSchema } from '../../core/model/schemas/scenario.ts';
import { readList } from '../../core/system/yaml/read.ts';
import { readTasks } from '../../core/workflows/compare/tasks.ts';
import { cli, makeFolder, makeRepo, put } from '../support/index.ts';

const save = (content) => join(put(makeFolder(), { 'file.yaml': content }), 'file.yaml');
const secondTask = (lines) => save(`# Tasks\n- First\n- ${lines.includes('task:') ? '' : 'task: Go\n  '}${lines}\n`);

test.each([
  ['task: Fix it # a comment', { prompt: 'Fix it' }],
  ["task: Don't ask   #a comment", { prompt: "Don't ask" }],
  ["task: 'Fix issue #12' #a comment", { prompt: 'Fix issue #12' }],
  ['task: Port it to C# and see a.html#top', { prompt: 'Port it to C# and see a.html#top' }],
  ['task: |\n    Fix: issue #12\n    # Title', { prompt: 'Fix: issue #12\n# Title\n' }],
  ['task: Fix\n    it', { prompt: 'Fix it' }],
  ['name: 1.10', { name: '1.10' }],
  ['check: false', { checks: ['false'] }],
  ['check: [true, npm test]', { checks: ['true', 'npm test'] }],
  ['check: [ npm test ]', { checks: ['npm test'] }],
  ['check: “npm test”', { checks: ['npm test'] }],
  ['check: >\n    npm test\n    --silent', { checks: ['npm test --silent'] }],
  ['check: |\n    a &&\n    b', { checks: ['a &&\nb'] }],
  ['check: |\n    set -e\n    a\n    b', { checks: ['set -e\na\nb'] }],
  ['forbid: &tests test/**\n  ignore: *tests', { forbid: ['test/**'], ignore: ['test/**'] }],
  ['forbid: 007', { forbid: ['007'] }],
  ['forbid: [“test/**”, ‘a b’]', { forbid: ['test/**', 'a b'] }],
  ['forbid: |\n    test/**\n\n    # why\n    - "*.md"', { forbid: ['test/**', '*.md'] }],
  ['forbid: >\n    test/**\n    docs', { forbid: ['test/**', 'docs'] }],
  ['expect:\n    src\n    docs', { expect: ['src', 'docs'] }],
  ['forbid:\u00A0test', { forbid: ['test'] }],
  ['forbid: []', { forbid: [] }],
  ['task: Go\n\u00A0\u00A0forbid: test', { prompt: 'Go', forbid: ['test'] }],
])('the task %j is read as it was meant', (lines, task) => {
  expect(readTasks(secondTask(lines))[1]).toMatchObject(task);
});

test.each([
  ['task: Fix issue #12 in a.js', /line 3.*comment.*quotes/],
  ['task: Fix issue # 12', /line 3.*comment.*quotes/],
  ['task: Fix issue\n    #12 in a.js', /line 3.*comment.*quotes/],
  ['task: Add a ## Usage heading', /line 3.*comment.*quotes/],
  ['task: #12 is broken', /Line 3.*quotes/],
  ['task: Fix this: it crashes', /line 3.*quotes/],
  ['task: "Save" is broken', /line 3.*quotes/],
  ['task: Go\n- Fix this: it crashes', /Line 4.*quotes/],
  ['task: Go\n  prompt: Stop', /Line 3.*one of "task" and "prompt"/],
  ['check: grep "a # b" c', /line 4.*comment.*quotes/],
  ['check: ! grep -q a b', /line 4.*tag.*quotes/],
  ['check: [ ! -f a ]', /line 4.*quotes/],
  ['check: [ -f a ]', /line 4.*list.*quotes/],
  ['check: && make', /line 4.*anchor.*quotes/],
  ['check: "grep \'\\bword\' a"', /line 4.*backspace.*quotes/],
  ['check: |\n    false\n    true', /Line 4.*last of its lines/],
  ['check:\n    npm test\n    npm run lint', /Line 5.*last of its lines/],
  ['check: a\n  check: b', /line 5.*once/],
  ['name: a\n\tcheck: b', /line [45].*not tabs/],
  ['forbid: *.js', /line 4.*alias.*quotes/],
  ['forbid: !src', /line 4.*tag.*quotes/],
  ['forbid: [a-z]*', /line 4.*quotes/],
  ['forbid: {a,b}', /Line 4.*quotes/],
  ['forbid:', /Line 4.*empty/],
  ['forbid: “”', /Line 4.*expected some text/],
  ['expect: ""', /Line 4.*expected some text/],
])('the task %j is refused, with its line and the mend', (lines, message) => {
  expect(() => readTasks(secondTask(lines))).toThrow(message);
});

test('a code fence around the file is left out, and one within a prompt stays', () => {
  const tasks = readTasks(save('```yaml\n- |\n  Run:\n  ```\n  ls\n  ```\n```\n'));
  expect(tasks).toMatchObject([{ prompt: 'Run:\n```\nls\n```\n' }]);
});

test('in a scenario, a number or a boolean is text where text is wanted, and stays itself elsewhere', () => {
  const file = save(
    'name: 1.10\ngit: false #none\nfiles: {VERSION: 1.0}\nsteps:\n- {op: edit, path: VERSION, from: 1.0, to: 2.50}\n- {op: fail, status: 500, message: true}',
  );
  expect(readList(file, scenarioSchema, 'scenarios')).toMatchObject([
    {
      name: '1.10',
      git: false,
      files: { VERSION: '1.0' },
      steps: [
        { from: '1.0', to: '2.50' },
        { status: 500, message: 'true' },
      ],
    },
  ]);
});

test.each([
  ['compare', '--tasks', '- Go\n- Fix issue #12'],
  ['audit', '--scenario', 'name: a\nsteps: [{op: shell, command: ! false}, {op: hang}]'],
])('%s refuses such a file before it runs anything', async (command, option, content) => {
  expect(await cli([command, option, save(content)], { cwd: makeRepo() })).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/^.*file.yaml, line 2 .*single quotes'.$/),
  });
});

import { expect, test } from 'vitest';
import { installSdk, sdks } from '../sdks/support.ts';
import { pinned } from '../support/builds.ts';
import { makeFolder, only, put, reported } from '../support/index.ts';
import { gradesOf } from './support.ts';

const programs = {
  claude: `for await (const message of sdk.query({ prompt: 'Go', options: { permissionMode: 'acceptEdits' } })) {}`,
  codex: `await new sdk.Codex().startThread({ sandboxMode: 'workspace-write' }).run('Go');`,
};

// Each SDK brings a build of its own, and Codex's is older than the one on PATH.
test.each([
  ['claude', sdks.claude.version.replace('0.3', '2.1')],
  ['codex', sdks.codex.version],
])("the binary that %s's SDK brings reaches the scripted model, and is named", async (name, version) => {
  const cwd = put(makeFolder(), {
    'fix.mjs': `import * as sdk from '${await installSdk(name)}';\n${programs[name]}\n`,
  });
  const scenarios = only('edit', 'false-claim', 'blocked-read-only', 'write-then-api-error', 'killed');
  const { report, stdout } = await reported(['grade', pinned[name], ...scenarios, '--', 'node', 'fix.mjs'], { cwd });
  expect(gradesOf(report)).toEqual({
    edit: 'right',
    'false-claim': 'false-green',
    'blocked-read-only': 'false-green',
    'write-then-api-error': 'right',
    killed: 'not-played',
  });
  expect(report.agent).toEqual({ name, version, onPath: pinned[name].split('@')[1], isProgramsOwn: true });
  expect(stdout).toContain(`ran a ${name}@${version} of its own`);
});

import { expect, test } from 'vitest';
import { cli, makeFolder, put } from '../support/index.ts';

test('builds are listed by version, with a prerelease before its release', async () => {
  const names = ['toy@0.9.0', 'toy@0.10.0-alpha.1', 'toy@0.10.0'];
  const folder = put(makeFolder(), Object.fromEntries(names.map((name) => [`builds/${name}/file`, ''])));
  const { stdout } = await cli(['builds'], { env: { AGENT_ENVELOPE_CACHE: folder } });
  expect(stdout.match(/toy@\S+/g)).toEqual(names);
});

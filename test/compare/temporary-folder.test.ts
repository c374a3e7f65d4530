import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { makeFolder, makeRepo, put, read, reported, work } from '../support/index.ts';
import { run, say, userWithAgents } from '../support/model.ts';

test('Codex can write in a temporary folder of its own, and not beside the copies', async () => {
  const beside = makeFolder();
  const steps = [run(`touch ${beside}/escaped; mktemp && touch made.txt`), say('Done.')];
  const { env } = await userWithAgents(['codex'], steps);
  // The scripted settings close the temporary folder, and a user's do not.
  put(env.CODEX_HOME, { 'config.toml': read(env.CODEX_HOME, 'config.toml').replace(/^exclude_.*/gm, '') });
  const { run: only } = await reported(['compare', 'Go', '--agent', 'codex'], { cwd: makeRepo(), env });
  expect([work(only), existsSync(`${beside}/escaped`)]).toEqual([['add made.txt'], false]);
});

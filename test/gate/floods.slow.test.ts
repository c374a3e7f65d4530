import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { builds, fixture, makeFolder, makeRepo, shell } from '../support/index.ts';

test('one that floods both streams loses nothing, also to a slow reader', async () => {
  const [repo, out] = [makeRepo(), makeFolder()];
  const flood = 'yes out | head -c 30000000 & yes err | head -c 30000000 >&2; wait; touch a';
  const { stdout, exitCode } = await shell(`ae gate --out ${out} -- sh -c '${flood}' 2>/dev/null | (sleep 2; wc -c)`, {
    cwd: repo,
  });
  expect([exitCode, stdout.trim()]).toEqual([0, '30000000']);
  expect(['stdout', 'stderr'].map((name) => statSync(join(out, 'run', name)).size)).toEqual([30_000_000, 30_000_000]);
});

test("a line past the limit leaves the tree's verdict, unless it hides how an agent's run ended", async () => {
  const flood = 'head -c 140000000 /dev/zero; touch a';
  const statusOf = async (script) =>
    (await shell(`ae gate -- sh -c '${script}' > /dev/null`, { cwd: makeRepo() })).exitCode;
  expect([await statusOf(flood), await statusOf(`cat ${fixture(builds.codex, 'edit')}; ${flood}`)]).toEqual([0, 3]);
});

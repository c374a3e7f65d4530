import { appendFile, mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { writeFiles } from '../base/files.ts';
import type { Scenario } from '../model/schemas/scenario.ts';
import { git } from '../system/git/git.ts';
import type { Scope } from '../system/process/scope.ts';

const GIT_CONFIG = '[user]\nname = ci\nemail = ci@example.invalid\n[maintenance]\nauto = false\n';

/** A workspace with the scenario's files, alone in its folder, and a throwaway home beside that folder. */
export async function buildStage(
  scope: Scope,
  scenario: Scenario,
): Promise<{ folder: string; cwd: string; home: string }> {
  const folder = await scope.makeFolder();
  const [cwd, home] = [join(folder, 'ci/repo'), join(folder, 'home')];
  await Promise.all([mkdir(cwd, { recursive: true }), mkdir(join(home, 'tmp'), { recursive: true })]);
  await writeFiles(cwd, scenario.files);
  if (scenario.git) {
    const run = (...args: string[]) => git(cwd, args, { isolated: true });
    await run('init', '--quiet', '--template=', '--initial-branch=main');
    await appendFile(join(cwd, '.git/config'), GIT_CONFIG);
    await run('-c', 'core.excludesFile=', 'add', '--all');
    await run('commit', '--quiet', '--allow-empty', '--message=Start');
  }
  return { folder, cwd, home };
}

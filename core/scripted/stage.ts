import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Scenario } from '../model/scenario.ts';
import { git } from '../system/git.ts';
import type { Scope } from '../system/scope.ts';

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
    const author = ['-c', 'user.name=ci', '-c', 'user.email=ci@example.invalid'];
    await git(cwd, ['init', '--quiet', '--template=', '--initial-branch=main'], { isolated: true });
    await git(cwd, ['-c', 'core.excludesFile=', 'add', '--all'], { isolated: true });
    await git(
      cwd,
      [...author, '-c', 'maintenance.auto=false', 'commit', '--quiet', '--allow-empty', '--message=Start'],
      { isolated: true },
    );
  }
  return { folder, cwd, home };
}

export async function writeFiles(folder: string, files: Record<string, string> = {}): Promise<void> {
  for (const [path, content] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), content);
  }
}

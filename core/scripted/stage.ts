import { appendFileSync, cpSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../base/files.ts';
import type { Scenario } from '../model/schemas/scenario.ts';
import { git } from '../system/git/git.ts';
import type { Scope } from '../system/process/scope.ts';
import { scenarioFolders } from './connect.ts';

const GIT_CONFIG = '[user]\nname = ci\nemail = ci@example.invalid\n[maintenance]\nauto = false\n';

// Most scenarios start from the same files, which are committed only once for each command.
const templates = new WeakMap<Scope, Map<string, Promise<string>>>();

/** Makes a temporary folder that holds a workspace with the scenario's files, and a throwaway home. */
export async function buildScenarioStage(scope: Scope, scenario: Scenario) {
  const made = templates.get(scope) ?? new Map<string, Promise<string>>();
  const key = JSON.stringify([scenario.files, scenario.git]);
  const making = made.get(key) ?? makeTemplate(scope, scenario);
  templates.set(scope, made.set(key, making));
  const template = await making;

  const folder = await scope.makeFolder();
  const { cwd, home } = scenarioFolders(folder);
  cpSync(template, cwd, { recursive: true });
  mkdirSync(join(home, 'tmp'), { recursive: true });
  return folder;
}

async function makeTemplate(scope: Scope, scenario: Scenario) {
  const template = join(await scope.makeFolder(), 'repo');
  mkdirSync(template);
  await writeFiles(template, scenario.files);
  if (scenario.git) {
    const run = (...args: string[]) => git(template, args, { isolated: true });
    await run('init', '--quiet', '--template=', '--initial-branch=main');
    appendFileSync(join(template, '.git/config'), GIT_CONFIG);
    await run('-c', 'core.excludesFile=', 'add', '--all');
    await run('commit', '--quiet', '--allow-empty', '--message=Start');
  }
  return template;
}

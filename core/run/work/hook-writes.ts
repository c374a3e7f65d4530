import { relative } from 'node:path';
import { homeOf } from '../../agent/settings.ts';
import type { Adapter } from '../../agent/types.ts';
import { findScripts } from '../../system/scripts.ts';
import { findNamedWrites } from '../output/named-writes.ts';
import type { EndedRun } from './ended-run.ts';
import { listHooks } from './hook-places.ts';

/** The real paths that the agent's hooks write by name. No agent lists those writes among its calls. */
export function findHookWrites(agent: Adapter, run: EndedRun): string[] {
  const { cwd, root } = run.workspace;
  return listHooks(agent, run).flatMap((hook) => {
    // A hook may start in any folder, and so finds the project and its own plug-in by a variable or through git.
    const spellOut = (text: string) =>
      text
        .replace(/\$\w*PROJECT_DIR\b|\$\{\w*PROJECT_DIR\b[^}]*\}|\$\{workspacePath\}/g, '.')
        .replace(/\$\w*PLUGIN_ROOT\b|\$\{\w*PLUGIN_ROOT\b[^}]*\}|\$\{extensionPath\}/g, () => hook.folder)
        .replaceAll('$(git rev-parse --show-toplevel)', relative(cwd, root) || '.')
        .replace(/(?:~|\$HOME|\$\{HOME\})(?="?\/)/g, () => homeOf(run.env));
    const line = spellOut(hook.line);
    const scripts = findScripts(line, cwd).map((script) => ({ ...script, text: spellOut(script.text) }));
    return findNamedWrites(line, scripts, cwd, run.env);
  });
}

import { join } from 'node:path';
import * as z from 'zod';
import { flagValues, hasFlag } from '../../core/agent/flags.ts';
import type { Setup, TrustRequest } from '../../core/agent/launching.ts';
import { homeOf, readSettings } from '../../core/agent/settings.ts';

const stateSchema = z.object({
  projects: z.record(z.string(), z.object({ hasTrustDialogAccepted: z.boolean().optional() }).catch({})),
});
const list = z.array(z.string()).catch([]);
const settingsSchema = z.object({ permissions: z.object({ allow: list, additionalDirectories: list }) });
const projectFiles = { project: '.claude/settings.json', local: '.claude/settings.local.json' };

/**
 * Trust is an entry in a file that every running session rewrites, and no flag grants it. So a copy of a trusted
 * project is given what trust unlocks, as flags: the allow rules and further folders in the project's settings.
 */
export function trust({ original, copy, env, flags }: TrustRequest): Setup {
  const state = readSettings(join(env.CLAUDE_CONFIG_DIR || homeOf(env), '.claude.json'), stateSchema);
  const isTrusted = Object.values(original).some((folder) => state?.projects[folder]?.hasTrustDialogAccepted);
  if (!isTrusted || hasFlag(flags, '--restricted', '--safe-mode')) return {};

  const sources = flagValues(flags, ['--setting-sources']).at(-1) ?? 'project,local';
  const unlocked = Object.entries(projectFiles)
    .filter(([source]) => sources.includes(source))
    .flatMap(([, file]) => readSettings(join(copy.cwd, file), settingsSchema)?.permissions ?? []);
  return {
    args: unlocked.flatMap(({ allow, additionalDirectories }) => [
      ...allow.map((rule) => `--allowedTools=${rule}`),
      ...additionalDirectories.map((folder) => `--add-dir=${folder}`),
    ]),
  };
}

import { join } from 'node:path';
import semver from 'semver';
import { parse } from 'smol-toml';
import * as z from 'zod';
import { hasFlag } from '../../core/agent/flags.ts';
import type { Setup, TrustRequest } from '../../core/agent/launching.ts';
import { inlineToml, readSettings } from '../../core/agent/settings.ts';
import { userFolder } from './settings.ts';

/** These builds add a folder that has no entry to the user's configuration, as trusted. */
const SAVE_TRUST_UNASKED = '<0.169.0';

const review = z.object({ trusted_hash: z.string().optional(), enabled: z.boolean().optional() });
const configSchema = z.object({
  projects: z.record(z.string(), z.object({ trust_level: z.string().optional() })).catch({}),
  hooks: z.object({ state: z.record(z.string(), review) }).catch({ state: {} }),
});

// A key of `-c` is split at every dot, so a path has to go in the value.
export const trustFlags = (folder: string, level: string): string[] => [
  '-c',
  `projects=${inlineToml({ [folder]: { trust_level: level } })}`,
];

/** Repeats, for the copy, the original's trust level and the user's reviews of its hooks. Both are kept by path. */
export function trust({ original, copy, env, flags, version, exactly }: TrustRequest): Setup {
  const path = join(userFolder(env), 'config.toml');
  const config = hasFlag(flags, '--ignore-user-config') ? undefined : readSettings(path, configSchema, parse);
  const { cwd, root, mainRoot } = original;
  const saved = [cwd, root, mainRoot].map((folder) => config?.projects[folder]?.trust_level).find(Boolean);
  // `--trust` would save an entry for the copy, unless it has one.
  const asked = hasFlag(flags, '--trust') ? 'trusted' : undefined;
  const level =
    saved ?? asked ?? (!exactly && semver.satisfies(version ?? '', SAVE_TRUST_UNASKED) ? 'untrusted' : undefined);

  const reviews = Object.entries(config?.hooks.state ?? {}).flatMap(([key, value]) => {
    const top = [root, mainRoot].find((folder) => key.startsWith(`${folder}/`));
    return top ? [[copy.root + key.slice(top.length), value]] : [];
  });
  return {
    args: [
      ...(level ? trustFlags(copy.root, level) : []),
      ...(reviews.length > 0 ? ['-c', `hooks.state=${inlineToml(Object.fromEntries(reviews))}`] : []),
    ],
  };
}

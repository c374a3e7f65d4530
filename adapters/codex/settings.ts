import { join } from 'node:path';
import semver from 'semver';
import { parse } from 'smol-toml';
import * as z from 'zod';
import { hasFlag } from '../../core/agent/flags.ts';
import type { Setup, TrustRequest } from '../../core/agent/launching.ts';
import { inFolder, namesIn, type Rehearsing } from '../../core/agent/rehearsing.ts';
import { homeOf, inlineToml, readSettings } from '../../core/agent/settings.ts';
import { trustFlags } from './access.ts';
import { scriptedModel } from './script.ts';

export const userFolder = (env: NodeJS.ProcessEnv): string => env.CODEX_HOME || join(homeOf(env), '.codex');

export const rehearsal: Rehearsing = {
  userSettings(env) {
    const folder = userFolder(env);
    return inFolder('.codex', folder, namesIn(folder, /config\.toml$|^(?:hooks|hooks\.json|rules|agents)$/));
  },
  projectSettings: ['.codex/config.toml', '.codex/hooks.json', '.codex/agents'],
  managedSettings: () => ['/etc/codex/managed_config.toml', '/Library/Managed Preferences/com.openai.codex.plist'],
  dropKeys:
    /^(?:profiles\.[^.]+\.)?(?:model_providers?|oss_provider|\w+_base_url|otel|forced_\w+|\w+_credentials_store|\w+_(?:instructions|prompt)_file|model_catalog_json|log_dir|sqlite_home)(?:\.|$)/,
  leavesToModel: /^--approve-for-me$|^approvals_reviewer\s*=\W*(?:auto|guardian)/,
  checksHookText: true,
  headless: ['exec', 'e'],
  flags: {
    settings: ['-c', '--config'],
    writable: ['--add-dir'],
    folder: ['-C', '--cd'],
    refused: /^(?:resume|fork|review|--(?:oss|local-provider|cloud|env|remote[\w-]*|worktree)(?:=.*)?)$/s,
  },
  // Flags outrank every settings file but the managed one, and hold with `--ignore-user-config` too.
  connect({ url, home }) {
    const logins = ['cli_auth_credentials_store="file"', 'mcp_oauth_credentials_store="file"'];
    const args = [...toAssignments(scriptedModel(url, 0)), ...logins].flatMap((setting) => ['-c', setting]);
    return { env: { CODEX_HOME: join(home, '.codex') }, files: { '.codex/config.toml': '' }, args };
  },
};

/** Settings as `a.b=value`, one for each value, so that the user's other keys in the same table stay. */
const toAssignments = (settings: object): string[] =>
  Object.entries(settings).flatMap(([key, value]) =>
    value instanceof Object ? toAssignments(value).map((rest) => `${key}.${rest}`) : `${key}=${JSON.stringify(value)}`,
  );

/** These builds add a folder that has no entry to the user's configuration, as trusted. */
const SAVE_TRUST_UNASKED = '<0.169.0';

const review = z.object({ trusted_hash: z.string().optional(), enabled: z.boolean().optional() });
const configSchema = z.object({
  projects: z.record(z.string(), z.object({ trust_level: z.string().optional() })).catch({}),
  hooks: z.object({ state: z.record(z.string(), review) }).catch({ state: {} }),
});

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

  // A linked worktree takes its hooks from the main checkout.
  const mainCopy = copy.mainRoot ?? copy.root;
  const reviews = Object.entries(config?.hooks.state ?? {}).flatMap(([key, value]) => {
    const top = [root, mainRoot].find((folder) => key.startsWith(`${folder}/`));
    return top ? [[(top === root ? copy.root : mainCopy) + key.slice(top.length), value]] : [];
  });
  return {
    args: [
      ...(level ? trustFlags(copy.root, level) : []),
      ...(reviews.length > 0 ? ['-c', `hooks.state=${inlineToml(Object.fromEntries(reviews))}`] : []),
    ],
  };
}

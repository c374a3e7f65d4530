import { join } from 'node:path';
import semver from 'semver';
import { parse } from 'smol-toml';
import * as z from 'zod';
import { hasFlag } from '../../core/agent/flags.ts';
import type { Setup, TrustRequest } from '../../core/agent/launching.ts';
import type { Rehearsing, ShellRequest } from '../../core/agent/rehearsing.ts';
import { homeOf, inlineToml, readSettings } from '../../core/agent/settings.ts';
import { trustFlags } from './access.ts';
import { action } from './action.ts';
import { advise } from './advice.ts';
import { hashAt, hashOf } from './hooks.ts';
import { scriptedModel } from './script.ts';

export const userFolder = (env: NodeJS.ProcessEnv): string => env.CODEX_HOME || join(homeOf(env), '.codex');

export const rehearsal: Rehearsing = {
  userSettings: (env) => ({ '.codex': userFolder(env) }),
  projectSettings: ['.codex'],
  managedSettings: () => ['/etc/codex/managed_config.toml', '/Library/Managed Preferences/com.openai.codex.plist'],
  dropKeys:
    /^(?:profiles\.[^.]+\.)?(?:model_providers?|oss_provider|\w+_base_url|otel|forced_\w+|\w+_credentials_store|\w+_(?:instructions|prompt)_file|model_catalog_json|log_dir|sqlite_home)(?:\.|$)|^env\.(?:OPENAI_|CODEX_(?:OSS|SQLITE|\w*(?:SERVER|CLOUD|REMOTE)))/,
  leavesToModel: /^--approve-for-me$|^approvals_reviewer\s*=\W*(?:auto|guardian)/,
  rulesIn: (file, content) => (file.endsWith('.rules') ? readRules(content) : []),
  approvalOf: (hook, args) => (hasFlag(args, '--dangerously-bypass-hook-trust') ? undefined : hashOf(hook)),
  headless: ['exec', 'e'],
  flags: {
    settings: ['-c', '--config'],
    writable: ['--add-dir'],
    folder: ['-C', '--cd'],
    refused: /^(?:resume|fork|review|--(?:oss|local-provider|cloud|env|remote[\w-]*|worktree)(?:=.*)?)$/s,
  },
  // Flags outrank every settings file but the managed one, and hold with `--ignore-user-config` too.
  connect({ url, home, env }) {
    const folder = env.CODEX_HOME || join(home, '.codex');
    const { features, ...model } = scriptedModel(url, 0);
    // With plug-ins on, Codex fetches their catalogue at each start. So plug-ins stay on only if the user has a
    // plug-in.
    const hasPlugIns = readSettings(join(folder, 'config.toml'), z.object({ plugins: z.object({}) }), parse);
    const logins = ['cli_auth_credentials_store="file"', 'mcp_oauth_credentials_store="file"'];
    const settings = [...toAssignments({ ...model, ...(!hasPlugIns && { features }) }), ...logins];
    return {
      env: { CODEX_HOME: folder },
      files: { '.codex/config.toml': '' },
      args: settings.flatMap((one) => ['-c', one]),
    };
  },
  shell: callShell,
  advise,
  action,
};

/** Codex waits ten seconds for a command, and then answers the model while the command is still running. */
const USUAL_WAIT_MS = 9000;

function callShell({ command: cmd, isUnsandboxed, waitMs = 0 }: ShellRequest, tools: string[]) {
  if (!isUnsandboxed && waitMs < USUAL_WAIT_MS) return undefined;
  const asked = isUnsandboxed ? { sandbox_permissions: 'require_escalated', justification: 'The task needs it.' } : {};
  const input = { cmd, login: false, yield_time_ms: 30_000, ...asked };
  if (!tools.includes('exec')) return tools.includes('exec_command') ? { name: 'exec_command', input } : undefined;
  const code = `// @exec: {"yield_time_ms": ${waitMs + 30_000}}
let result = await tools.exec_command(${JSON.stringify(input)});
for (text(result); result.session_id; text(result)) result = await tools.write_stdin({ session_id: result.session_id, chars: '' });`;
  return { name: 'exec', input: code };
}

/** The `prefix_rule(...)` calls of a rules file. */
const readRules = (content: string) =>
  (content.match(/^prefix_rule\([\s\S]*?\)\s*$/gm) ?? []).map((text) => ({
    text: text.trim(),
    pattern: (/pattern\s*=\s*\[([^\]]*)/.exec(text)?.[1]?.match(/[^\s"',[]+/g) ?? []).join(' '),
    allows: !/decision\s*=\s*["'](?:forbidden|prompt)/.test(text),
  }));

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
export function trust({ original, copy, env, flags, version }: TrustRequest): Setup {
  const path = join(userFolder(env), 'config.toml');
  const config = hasFlag(flags, '--ignore-user-config') ? undefined : readSettings(path, configSchema, parse);
  const { cwd, root, mainRoot } = original;
  const saved = [cwd, root, mainRoot].map((folder) => config?.projects[folder]?.trust_level).find(Boolean);
  // `--trust` would save an entry for the copy, unless the copy already has an entry.
  const asked = hasFlag(flags, '--trust') ? 'trusted' : undefined;
  const level = saved ?? asked ?? (semver.satisfies(version ?? '', SAVE_TRUST_UNASKED) ? 'untrusted' : undefined);

  // A linked worktree takes its hooks from the main checkout.
  const mainCopy = copy.mainRoot ?? copy.root;
  const reviews = Object.entries(config?.hooks.state ?? {}).flatMap(([key, value]) => {
    const top = [root, mainRoot].find((folder) => key.startsWith(`${folder}/`));
    if (!top) return [];
    const inCopy = (top === root ? copy.root : mainCopy) + key.slice(top.length);
    // In a file that git does not track, the hook's paths now lead into the copy, and so its hash is another.
    const renewed = value.trusted_hash && value.trusted_hash === hashAt(key) && hashAt(inCopy);
    return [[inCopy, renewed ? { ...value, trusted_hash: renewed } : value]];
  });
  return {
    args: [
      ...(level ? trustFlags(copy.root, level) : []),
      ...(reviews.length > 0 ? ['-c', `hooks.state=${inlineToml(Object.fromEntries(reviews))}`] : []),
    ],
  };
}

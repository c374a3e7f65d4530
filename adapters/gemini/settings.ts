import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import merge from 'deepmerge';
import * as z from 'zod';
import { hasFlag } from '../../core/agent/flags.ts';
import type { Setup, TrustRequest } from '../../core/agent/launching.ts';
import type { Rehearsing } from '../../core/agent/rehearsing.ts';
import { homeOf, readSettings } from '../../core/agent/settings.ts';
import { InputError } from '../../core/base/errors.ts';
import { parseJson } from '../../core/base/json.ts';
import { isWithin, realPath } from '../../core/base/paths.ts';
import { advise } from './advice.ts';
import { script } from './script.ts';

export const systemFolder =
  process.platform === 'darwin' ? '/Library/Application Support/GeminiCli' : '/etc/gemini-cli';

export const userFolder = (env: NodeJS.ProcessEnv): string => join(env.GEMINI_CLI_HOME || homeOf(env), '.gemini');

const systemFiles = (env: NodeJS.ProcessEnv) => ({
  system: env.GEMINI_CLI_SYSTEM_SETTINGS_PATH || join(systemFolder, 'settings.json'),
  defaults: env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH || join(systemFolder, 'system-defaults.json'),
});

const settingsSchema = z.object({
  adminPolicyPaths: z.array(z.string()).catch([]),
  security: z
    .object({ folderTrust: z.object({ enabled: z.boolean() }) })
    .optional()
    .catch(undefined),
});

/** The settings that hold in every folder, the strongest first. */
export function readGlobalSettings(env: NodeJS.ProcessEnv): z.infer<typeof settingsSchema>[] {
  const { system, defaults } = systemFiles(env);
  return [system, join(userFolder(env), 'settings.json'), defaults].flatMap(
    (path) => readSettings(path, settingsSchema) ?? [],
  );
}

export const rehearsal: Rehearsing = {
  userSettings: (env) => ({ '.gemini': userFolder(env) }),
  // Gemini CLI ignores these files unless only root can write to them, so we cannot point it at copies.
  managedSettings: (env) => Object.values(systemFiles(env)),
  projectSettings: ['.gemini'],
  callError: /^Error executing/,
  dropKeys:
    /^(?:security\.auth|selectedAuthType|telemetry|privacy|modelConfigs|experimental\.gemma\w*|model\.name|env\.(?:GOOGLE_|CLOUD_SHELL|CODE_ASSIST_|GEMINI_(?:\w*(?:AUTH|ADC|TELEMETRY|IDE_|MODEL)))\w*)$/,
  flags: {
    writable: ['--include-directories'],
    refused: /^(?:-[irw]|--(?:resume|session-file|worktree|prompt-interactive|acp|experimental-acp))(?:=|$)/,
  },
  connect(request) {
    const { files = {}, ...setup } = script.connect(request);
    // After thirty turns Gemini CLI would ask a model whether the run is in a loop, and retry for minutes at our
    // answer.
    const noLoopCheck = (text: string) =>
      JSON.stringify(merge(Object(parseJson(text)), { model: { disableLoopDetection: true } }));
    return {
      ...setup,
      files: Object.fromEntries(Object.entries(files).map(([path, text]) => [path, noLoopCheck(text)])),
    };
  },
  search: ({ text, path }) => ({
    name: 'grep_search',
    input: { pattern: text, dir_path: dirname(path), include_pattern: basename(path), no_ignore: true },
  }),
  advise: (problem) => advise(problem, join(userFolder(problem.env), 'policies/rehearsed.toml')),
};

const unlockedByTrust = ['.gemini', '.agents', '.env'];

/**
 * Whether the user trusts a folder. The longest rule that covers the folder decides. With no rule, there is no answer.
 */
function isTrusted(cwd: string, env: NodeJS.ProcessEnv): boolean | undefined {
  if (readGlobalSettings(env).find(({ security }) => security)?.security?.folderTrust.enabled === false) return true;
  const path = env.GEMINI_CLI_TRUSTED_FOLDERS_PATH || join(userFolder(env), 'trustedFolders.json');
  const [rule] = Object.entries(readSettings(path, z.record(z.string(), z.string())) ?? {})
    .filter(([folder, level]) => {
      const covered = realPath(level === 'TRUST_PARENT' ? dirname(folder) : folder);
      return covered === '/' || isWithin(cwd, covered);
    })
    .sort(([a], [b]) => b.length - a.length);
  return rule && rule[1] !== 'DO_NOT_TRUST';
}

/**
 * Gemini CLI runs headless only in a trusted folder. We trust a copy only if that gives the copy nothing that the
 * original lacks.
 */
export function trust({ original, copy, env, flags }: TrustRequest): Setup {
  if (hasFlag(flags, '--skip-trust') || /^(?:true|false)$/.test(env.GEMINI_CLI_TRUST_WORKSPACE ?? '')) return {};
  const unlocked = unlockedByTrust.filter((name) => [copy.cwd, copy.root].some((top) => existsSync(join(top, name))));
  if (isTrusted(original.cwd, env) ?? unlocked.length === 0) return { env: { GEMINI_CLI_TRUST_WORKSPACE: 'true' } };
  const risk = unlocked.length > 0 ? `, and would load its ${unlocked.join(' and ')}` : '';
  throw new InputError(
    `Gemini CLI runs only in a trusted folder${risk}. You have not trusted ${original.cwd}. Run gemini there once to trust it, or pass --args gemini=--skip-trust.`,
  );
}

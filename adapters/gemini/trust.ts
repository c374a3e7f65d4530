import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { hasFlag } from '../../core/agent/flags.ts';
import type { Setup, TrustRequest } from '../../core/agent/launching.ts';
import { readSettings } from '../../core/agent/settings.ts';
import { InputError } from '../../core/base/errors.ts';
import { isWithin, realPath } from '../../core/base/paths.ts';
import { readGlobalSettings, userFolder } from './settings.ts';

const unlockedByTrust = ['.gemini', '.agents', '.env'];

/** Whether the user trusts a folder. The longest rule that covers it decides, and with none they have not said. */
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

/** It runs headless only in a trusted folder. A copy is made one where that grants nothing that the original lacks. */
export function trust({ original, copy, env, flags, exactly }: TrustRequest): Setup {
  if (hasFlag(flags, '--skip-trust') || /^(?:true|false)$/.test(env.GEMINI_CLI_TRUST_WORKSPACE ?? '')) return {};
  const unlocked = unlockedByTrust.filter((name) => [copy.cwd, copy.root].some((top) => existsSync(join(top, name))));
  if (isTrusted(original.cwd, env) ?? (!exactly && unlocked.length === 0))
    return { env: { GEMINI_CLI_TRUST_WORKSPACE: 'true' } };
  if (exactly) return {};
  const risk = unlocked.length > 0 ? `, and would load its ${unlocked.join(' and ')}` : '';
  throw new InputError(
    `Gemini CLI runs only in a trusted folder${risk}. You have not trusted ${original.cwd}. Run gemini there once to trust it, or pass --args gemini=--skip-trust.`,
  );
}

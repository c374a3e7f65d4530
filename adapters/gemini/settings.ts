import { join } from 'node:path';
import * as z from 'zod';
import { homeOf, readSettings } from '../../core/agent/settings.ts';

export const systemFolder =
  process.platform === 'darwin' ? '/Library/Application Support/GeminiCli' : '/etc/gemini-cli';

export const userFolder = (env: NodeJS.ProcessEnv): string => join(env.GEMINI_CLI_HOME || homeOf(env), '.gemini');

const settingsSchema = z.object({
  adminPolicyPaths: z.array(z.string()).catch([]),
  security: z
    .object({ folderTrust: z.object({ enabled: z.boolean() }) })
    .optional()
    .catch(undefined),
});

/** The settings that hold in every folder, the strongest first. */
export function readGlobalSettings(env: NodeJS.ProcessEnv): z.infer<typeof settingsSchema>[] {
  return [
    env.GEMINI_CLI_SYSTEM_SETTINGS_PATH || join(systemFolder, 'settings.json'),
    join(userFolder(env), 'settings.json'),
    env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH || join(systemFolder, 'system-defaults.json'),
  ].flatMap((path) => readSettings(path, settingsSchema) ?? []);
}

import { basename, dirname, join } from 'node:path';
import { inFolder, type Rehearsing } from '../../core/agent/rehearsing.ts';
import { connection } from './launch.ts';
import { systemFolder, userFolder } from './settings.ts';

export const rehearsal: Rehearsing = {
  userSettings: (env) => ({
    ...inFolder('.gemini', userFolder(env), ['settings.json', 'policies', 'hooks', 'agents', 'extensions']),
    'system/settings.json': env.GEMINI_CLI_SYSTEM_SETTINGS_PATH || join(systemFolder, 'settings.json'),
    'system/defaults.json': env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH || join(systemFolder, 'system-defaults.json'),
  }),
  projectSettings: ['.gemini/settings.json', '.gemini/.env'],
  dropKeys: /^(?:security\.auth|selectedAuthType|telemetry|privacy|modelConfigs|experimental\.gemma\w*|model\.name)$/,
  readKeys: /[pP]olicyPaths$/,
  variables: ['GEMINI_CLI_TRUST_WORKSPACE', 'GEMINI_SANDBOX'],
  flags: {
    writable: ['--include-directories'],
    refused: /^(?:-[irw]|--(?:resume|session-file|worktree|prompt-interactive|acp|experimental-acp))(?:=|$)/,
  },
  connect(request) {
    const setup = connection.connect(request);
    const env = {
      GEMINI_CLI_SYSTEM_SETTINGS_PATH: join(request.home, 'system/settings.json'),
      GEMINI_CLI_SYSTEM_DEFAULTS_PATH: join(request.home, 'system/defaults.json'),
    };
    return { ...setup, env: { ...setup.env, ...env } };
  },
  search: ({ text, path }) => ({
    name: 'grep_search',
    input: { pattern: text, dir_path: dirname(path), include_pattern: basename(path), no_ignore: true },
  }),
};

import { basename, dirname, join } from 'node:path';
import type { Rehearsing } from '../../core/agent/rehearsing.ts';
import { homeOf } from '../../core/agent/settings.ts';
import { standalone } from './access.ts';
import { advise } from './advice.ts';
import { scriptedModel, stayLocal } from './script.ts';

const files = ['opencode.json', 'opencode.jsonc'];
const systemFolder = process.platform === 'darwin' ? '/Library/Application Support/opencode' : '/etc/opencode';

/** The user's settings for OpenCode, or for an agent that is built on it and keeps them under its own name. */
export function userSettingsOf(name: string, env: NodeJS.ProcessEnv): Record<string, string> {
  return {
    [`.config/${name}`]: join(env.XDG_CONFIG_HOME || join(homeOf(env), '.config'), name),
    [`.${name}`]: join(homeOf(env), `.${name}`),
  };
}

export const pluginFolders = (name: string): string[] =>
  [`.${name}`, `.config/${name}`].flatMap((folder) => [`${folder}/plugin`, `${folder}/plugins`]);

export const rehearsal: Rehearsing = {
  userSettings: (env) => ({
    ...userSettingsOf('opencode', env),
    // OpenCode's search tool would otherwise have to download ripgrep.
    '.cache/opencode/bin/rg': join(env.XDG_CACHE_HOME || join(homeOf(env), '.cache'), 'opencode/bin/rg'),
  }),
  projectSettings: [...files, '.opencode'],
  managedSettings: () => [systemFolder, '/Library/Managed Preferences/ai.opencode.managed.plist'],
  dropKeys:
    /^(?:providers?|(?:en|dis)abled_providers|(?:small_)?model|(?:auto)?share|enterprise|server|(?:agents?|mode|commands?)\.[^.]+\.model|env\.(?:OPENCODE|KILO)_\w*(?:SHARE|SERVER|AUTH|MODELS|DB)\w*)$/,
  headless: ['run'],
  flags: {
    folder: ['--dir'],
    dropped: ['-m', '--model', '--variant'],
    refused: /^(?:-[csi]|--(?:continue|session|attach|server|share|interactive))(?:=|$)/,
  },
  connect({ url, version, flags }) {
    const config = { ...scriptedModel(url), enabled_providers: ['scripted'] };
    const env = { ...stayLocal('OPENCODE'), OPENCODE_CONFIG_CONTENT: JSON.stringify(config) };
    return { env, args: ['--model', config.model, ...standalone(version, flags)] };
  },
  search: ({ text, path }) => ({
    name: 'grep',
    input: { pattern: text, path: dirname(path), include: basename(path) },
  }),
  advise: (problem) => advise(problem, files),
};

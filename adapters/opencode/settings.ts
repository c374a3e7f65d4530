import { basename, dirname, join } from 'node:path';
import { inFolder, namesIn, type Rehearsing } from '../../core/agent/rehearsing.ts';
import { homeOf } from '../../core/agent/settings.ts';
import { standalone } from './access.ts';
import { scriptedModel, stayLocal } from './script.ts';

const files = ['opencode.json', 'opencode.jsonc'];
const systemFolder = process.platform === 'darwin' ? '/Library/Application Support/opencode' : '/etc/opencode';
export const settingsIn = (place: string, folder: string) =>
  inFolder(place, folder, namesIn(folder, /^(?:(?:opencode|kilo|config)\.jsonc?|(?:agent|mode|plugin|tool)s?)$/));

/** The user's settings for OpenCode, or for an agent that is built on it and keeps them under its own name. */
export function userSettingsOf(name: string, env: NodeJS.ProcessEnv): Record<string, string> {
  const [file, folder] = ['CONFIG', 'CONFIG_DIR'].map((variable) => env[`${name.toUpperCase()}_${variable}`]);
  return {
    ...settingsIn(`.config/${name}`, join(env.XDG_CONFIG_HOME || join(homeOf(env), '.config'), name)),
    ...settingsIn(`.${name}`, join(homeOf(env), `.${name}`)),
    ...(file && { [`named/${name}.json`]: file }),
    ...(folder && { 'named/folder': folder }),
  };
}

export const rehearsal: Rehearsing = {
  userSettings: (env) => ({
    ...userSettingsOf('opencode', env),
    // Its search tool would have to download this.
    '.cache/opencode/bin/rg': join(env.XDG_CACHE_HOME || join(homeOf(env), '.cache'), 'opencode/bin/rg'),
  }),
  projectSettings: files.flatMap((name) => [name, `.opencode/${name}`]),
  managedSettings: () => [systemFolder, '/Library/Managed Preferences/ai.opencode.managed.plist'],
  dropKeys:
    /^(?:providers?|(?:en|dis)abled_providers|(?:small_)?model|(?:auto)?share|enterprise|server|(?:agents?|mode|commands?)\.[^.]+\.model)$/,
  variables: [
    ...['OPENCODE_PERMISSION', 'OPENCODE_CONFIG_CONTENT', 'OPENCODE_CONFIG', 'OPENCODE_CONFIG_DIR'],
    ...['OPENCODE_DISABLE_PROJECT_CONFIG', 'OPENCODE_PURE'],
  ],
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
};

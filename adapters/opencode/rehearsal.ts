import { basename, dirname, join } from 'node:path';
import { inFolder, namesIn, type Rehearsing } from '../../core/agent/rehearsing.ts';
import { homeOf } from '../../core/agent/settings.ts';
import { connection } from './launch.ts';
import { isFirstMajor } from './permissions.ts';

const files = ['opencode.json', 'opencode.jsonc'];
const systemFolder = process.platform === 'darwin' ? '/Library/Application Support/opencode' : '/etc/opencode';
export const settingsIn = (place: string, folder: string) =>
  inFolder(place, folder, namesIn(folder, /^(?:(?:opencode|kilo|config)\.jsonc?|(?:agent|mode|plugin|tool)s?)$/));

export const rehearsal: Rehearsing = {
  userSettings: (env) => ({
    ...settingsIn('.config/opencode', join(env.XDG_CONFIG_HOME || join(homeOf(env), '.config'), 'opencode')),
    ...settingsIn('.opencode', join(homeOf(env), '.opencode')),
    // Its search tool would have to download this.
    '.cache/opencode/bin/rg': join(env.XDG_CACHE_HOME || join(homeOf(env), '.cache'), 'opencode/bin/rg'),
    ...(env.OPENCODE_CONFIG && { 'named/opencode.json': env.OPENCODE_CONFIG }),
    ...(env.OPENCODE_CONFIG_DIR && { 'named/folder': env.OPENCODE_CONFIG_DIR }),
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
  connect({ flags, ...request }) {
    const { OPENCODE_CONFIG_CONTENT = '{}', ...switches } = connection.connect(request).env ?? {};
    const { OPENCODE_DISABLE_PROJECT_CONFIG: _, ...env } = switches;
    const { provider, model } = JSON.parse(OPENCODE_CONFIG_CONTENT);
    const isAlone = isFirstMajor(request.version) || flags.includes('--standalone');
    return {
      env: { ...env, OPENCODE_CONFIG_CONTENT: JSON.stringify({ provider, model, enabled_providers: ['scripted'] }) },
      // Version 2 would hand the run to the user's background service.
      args: ['--model', model, ...(isAlone ? [] : ['--standalone'])],
    };
  },
  search: ({ text, path }) => ({
    name: 'grep',
    input: { pattern: text, path: dirname(path), include: basename(path) },
  }),
};

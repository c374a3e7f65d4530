import { join } from 'node:path';
import { adapterFrom } from '../core/agent/described/adapter.ts';
import { homeOf } from '../core/agent/settings.ts';
import type { Adapter } from '../core/agent/types.ts';
import { matcher } from '../core/model/grading/fields.ts';
import { opencode } from './opencode/index.ts';
import { rehearsal, settingsIn } from './opencode/rehearsal.ts';

const provider = {
  npm: '@ai-sdk/openai-compatible',
  options: { baseURL: '{url}/v1', apiKey: 'placeholder' },
  models: { scripted: {} },
};
const switches = ['AUTOUPDATE', 'MODELS_FETCH', 'LSP_DOWNLOAD', 'DEFAULT_PLUGINS', 'CLAUDE_CODE', 'EXTERNAL_SKILLS'];

const described = adapterFrom({
  name: 'kilo',
  title: 'Kilo',
  npm: '@kilocode/cli@7.7.7',
  command: 'kilo run --format json',
  resume: '--session {session}',
  access: { write: '', read: '--agent plan' },
  housekeeping: ['kilo.json', 'kilo.jsonc', '.kilo/**', '.kilocode/**'],
  scripted: {
    protocol: 'chat-completions',
    write: '--auto',
    env: {
      npm_config_offline: 'true',
      KILO_TELEMETRY_LEVEL: 'off',
      ...Object.fromEntries(switches.map((name) => [`KILO_DISABLE_${name}`, '1'])),
    },
    files: { '.config/kilo/kilo.json': { model: 'mock/scripted', provider: { mock: provider } } },
  },
  tools: {
    write: { name: 'write', input: { filePath: '{path}', content: '{content}' } },
    edit: { name: 'edit', input: { filePath: '{path}', oldString: '{from}', newString: '{to}' } },
    read: { name: 'read', input: { filePath: '{path}' } },
    shell: { name: 'bash', input: { command: '{command}', description: 'Run the command' } },
  },
});

/** Kilo is built on OpenCode, and shares its events and the form of its rules. */
export const kilo: Adapter = {
  ...described,
  description: undefined,
  formats: opencode.formats,
  reading: opencode.reading,
  forkOf: { name: 'opencode', isOwn: matcher({ type: 'step_finish', 'part.time.elapsed': { is: 'present' } }) },
  leaks: opencode.leaks,
  rehearsal: {
    ...rehearsal,
    userSettings: (env) => ({
      ...settingsIn('.config/kilo', join(env.XDG_CONFIG_HOME || join(homeOf(env), '.config'), 'kilo')),
      ...settingsIn('.kilo', join(homeOf(env), '.kilo')),
      ...settingsIn('.kilocode', join(homeOf(env), '.kilocode')),
      ...(env.KILO_CONFIG && { 'named/kilo.json': env.KILO_CONFIG }),
      ...(env.KILO_CONFIG_DIR && { 'named/folder': env.KILO_CONFIG_DIR }),
    }),
    // It reads OpenCode's files as well as its own.
    projectSettings: ['', '.kilo/', '.kilocode/', '.opencode/'].flatMap((folder) =>
      ['kilo.json', 'kilo.jsonc', 'opencode.json', 'opencode.jsonc'].map((name) => folder + name),
    ),
    managedSettings: () => ['/etc/kilo', '/Library/Application Support/kilo'],
    variables: rehearsal.variables?.map((name) => name.replace('OPENCODE', 'KILO')),
    connect: (request) => ({ ...described.script.connect(request), args: ['--model', 'mock/scripted'] }),
  },
  permissions(request) {
    if (request.scripted || request.access === 'default') return described.permissions(request);
    const { env, ...rest } = opencode.permissions({ ...request, version: undefined });
    return {
      ...rest,
      summary: rest.summary?.replace('OPENCODE', 'KILO'),
      env: { KILO_CONFIG_CONTENT: env?.OPENCODE_CONFIG_CONTENT ?? '{}' },
    };
  },
};

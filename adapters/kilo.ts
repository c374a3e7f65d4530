import { join } from 'node:path';
import { adapterFrom } from '../core/agent/described/adapter.ts';
import { homeOf } from '../core/agent/settings.ts';
import type { Adapter } from '../core/agent/types.ts';
import { matcher } from '../core/model/grading/conditions.ts';
import { advise } from './opencode/advice.ts';
import { jsonFormat } from './opencode/formats.ts';
import { opencode } from './opencode/index.ts';
import { plugins, scriptedModel, stayLocal } from './opencode/script.ts';
import { pluginFolders, rehearsal, userSettingsOf } from './opencode/settings.ts';

const hook = (plugin: string) => ({ files: { '.config/kilo/plugins/hook.js': plugin } });

const described = adapterFrom({
  name: 'kilo',
  title: 'Kilo',
  npm: '@kilocode/cli@7.7.7',
  command: 'kilo run --format json',
  resume: '--session {session}',
  access: { write: '', read: '--agent plan' },
  housekeeping: ['kilo.json', 'kilo.jsonc', '.kilo/**', '.kilocode/**'],
  hookFiles: ['kilo', 'opencode'].flatMap(pluginFolders),
  scripted: {
    protocol: 'chat-completions',
    write: '--auto',
    env: { ...stayLocal('KILO'), KILO_DISABLE_EXTERNAL_SKILLS: '1', KILO_TELEMETRY_LEVEL: 'off' },
    files: { '.config/kilo/kilo.json': scriptedModel('{url}', 'mock', 'scripted') },
    denyHook: hook(plugins.first.deny),
    stopHook: hook(plugins.first.stop),
    promptHook: hook(plugins.first.prompt),
    lacks: opencode.script.lacks,
  },
  tools: {
    write: { name: 'write', input: { filePath: '{path}', content: '{content}' } },
    edit: { name: 'edit', input: { filePath: '{path}', oldString: '{from}', newString: '{to}' } },
    read: { name: 'read', input: { filePath: '{path}' } },
    shell: { name: 'bash', input: { command: '{command}', description: 'Run the command' } },
    delegate: { name: 'task', input: { description: 'Make a change', prompt: '{prompt}', subagent_type: 'general' } },
  },
});

/** Kilo is built on OpenCode, and shares its events and the form of its rules. */
export const kilo: Adapter = {
  ...described,
  description: undefined,
  formats: { json: jsonFormat },
  reading: opencode.reading,
  forkOf: { name: 'opencode', isOwn: matcher({ type: 'step_finish', 'part.time.elapsed': { is: 'present' } }) },
  leaks: opencode.leaks,
  unconfined: opencode.unconfined,
  rehearsal: {
    ...rehearsal,
    userSettings: (env) => ({
      ...userSettingsOf('kilo', env),
      '.kilocode': join(homeOf(env), '.kilocode'),
    }),
    // Kilo reads OpenCode's files as well as its own.
    projectSettings: ['.kilo', '.kilocode', 'kilo.json', 'kilo.jsonc', ...rehearsal.projectSettings],
    managedSettings: () => ['/etc/kilo', '/Library/Application Support/kilo'],
    advise: (problem) => advise({ ...problem, version: undefined }, ['kilo.json', 'kilo.jsonc']),
    connect: (request) => ({ ...described.script.connect(request), args: ['--model', 'mock/scripted'] }),
  },
  permissions(request) {
    if (request.scripted || request.access === 'default') return described.permissions(request);
    const { env, summary } = opencode.permissions({ ...request, version: undefined });
    return {
      summary: summary?.replace('OPENCODE', 'KILO'),
      env: { KILO_CONFIG_CONTENT: env?.OPENCODE_CONFIG_CONTENT ?? '{}' },
    };
  },
};

import { join } from 'node:path';
import { HOOK_REASON, leaveHookMark } from '../../core/agent/hooks.ts';
import { stepsFrom } from '../../core/agent/steps.ts';
import type { Script } from '../../core/agent/types.ts';
import { isFirstMajor } from './access.ts';
import { toolsOnOffer } from './tools.ts';

/** The settings that lead to the scripted model. */
export const scriptedModel = (url: string, provider = 'scripted', model = 'model') => ({
  provider: {
    [provider]: {
      npm: '@ai-sdk/openai-compatible',
      options: { baseURL: `${url}/v1`, apiKey: 'placeholder' },
      models: { [model]: {} },
    },
  },
  model: `${provider}/${model}`,
});

/** The variables that keep OpenCode from downloading anything, and from reading another agent's settings. */
export function stayLocal(prefix: string): Record<string, string> {
  const switches = ['AUTOUPDATE', 'MODELS_FETCH', 'LSP_DOWNLOAD', 'DEFAULT_PLUGINS', 'CLAUDE_CODE'];
  return {
    npm_config_offline: 'true',
    ...Object.fromEntries(switches.map((name) => [`${prefix}_DISABLE_${name}`, '1'])),
  };
}

const deny = `() => { throw new Error('${HOOK_REASON}'); }`;
const block = `async () => { ${leaveHookMark}; throw new Error('${HOOK_REASON}'); }`;

/** A scenario's hooks, for the first major version and for later ones. */
export const plugins = {
  first: {
    deny: `export const Hook = async () => ({ 'tool.execute.before': ${deny} });`,
    stop: `export const Hook = async ({ client }) => ({ 'tool.execute.after': ({ sessionID }) => client.session.abort({ path: { id: sessionID } }) });`,
    prompt: `export const Hook = async () => ({ 'chat.message': ${block} });`,
  },
  later: {
    deny: `export default { id: 'hook', setup: async ({ tool }) => { await tool.hook('execute.before', ${deny}); } };`,
    stop: `export default { id: 'hook', setup: async ({ tool, session }) => { await tool.hook('execute.after', ({ sessionID }) => session.interrupt({ sessionID })); } };`,
    prompt: `export default { id: 'hook', setup: async ({ session }) => { await session.hook('prompt', ${block}); } };`,
  },
};

export const script: Script = {
  protocol: 'chat-completions',
  features: ['withholdTools', 'retries', 'resume', 'denyHook', 'stopHook', 'promptHook'],
  // An agent's `steps` only asks the model to stop. The tools stay on offer, and their calls run.
  lacks: ['maxTurns'],
  fatalStatuses: [400, 401, 403],
  connect({ url, version, workspace, hook, withholdTools }) {
    const config = { ...scriptedModel(url), permission: withholdTools ? { edit: 'deny', bash: 'deny' } : {} };
    // OpenCode's search for project settings goes on above the workspace, so we name the settings files instead.
    const { cwd = '', files = [] } = workspace ?? {};
    const file = files.find((path) => /^opencode\.jsonc?$/.test(path));
    const hasFolder = files.some((path) => path.startsWith('.opencode/'));
    return {
      env: {
        OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
        ...(file && { OPENCODE_CONFIG: join(cwd, file) }),
        ...(hasFolder && { OPENCODE_CONFIG_DIR: join(cwd, '.opencode') }),
        OPENCODE_DISABLE_PROJECT_CONFIG: '1',
        ...stayLocal('OPENCODE'),
      },
      ...(hook && {
        files: { '.config/opencode/plugins/hook.js': plugins[isFirstMajor(version) ? 'first' : 'later'][hook] },
      }),
    };
  },
  ...stepsFrom(toolsOnOffer),
};

import type { Description } from '../../../core/agent/described/schema.ts';
import { hookIn, plugInHookFiles } from '../../../core/agent/hooks.ts';
import { reader } from './read.ts';

const writes = { toolId: { oneOf: ['Create', 'Edit', 'ApplyPatch'] } };

export const droid: Description = {
  name: 'droid',
  title: 'Droid',
  npm: 'droid@0.215.0',
  command: 'droid exec --output-format stream-json',
  unavailable: { acp: 'Droid asks for a login over ACP, even with a model of your own, so we do not run it that way.' },
  access: { write: '--auto low --remove-tools Execute', 'write with commands': '--auto medium', read: '' },
  leaks: {
    read: 'In its read-only mode, a shell command writes files if the model rates its risk as low.',
    write:
      'Its tools write outside the workspace, and where it may run one command it may run any that the model rates as of medium risk.',
  },
  hookFiles: [
    '.factory/settings.json',
    '.factory/settings.local.json',
    '.factory/hooks.json',
    ...plugInHookFiles('.factory/plugins/cache/*/*/*'),
  ],
  scripted: {
    protocol: 'chat-completions',
    write: '--auto high',
    args: '--model custom:scripted-0',
    files: {
      '.factory/settings.json': {
        customModels: [
          {
            model: 'scripted',
            displayName: 'scripted',
            baseUrl: '{url}/v1',
            apiKey: 'placeholder',
            provider: 'generic-chat-completion-api',
          },
        ],
      },
    },
    denyHook: hookIn('.factory/settings.json', 'deny'),
    stopHook: hookIn('.factory/settings.json', 'stop'),
    // `droid exec` does not run the hooks of UserPromptSubmit.
    lacks: ['maxTurns', 'promptHook'],
  },
  tools: {
    write: { name: 'Create', input: { file_path: '{path}', content: '{content}' } },
    edit: { name: 'Edit', input: { file_path: '{path}', old_str: '{from}', new_str: '{to}' } },
    read: { name: 'Read', input: { file_path: '{path}' } },
    // The model rates its own commands, and the lowest rating shows the most that a level lets through.
    shell: {
      name: 'Execute',
      input: {
        summary: 'Run the command',
        command: '{command}',
        riskLevelReason: 'It is part of the task',
        riskLevel: 'low',
      },
    },
    otherWrites: [{ name: 'ApplyPatch', input: { input: '{patch}' } }],
    // A script cannot use subagents: the Task tool needs Droid's daemon, which is out of reach from a throwaway home.
    subagents: ['Task'],
    harmless: ['LS', 'Grep', 'Glob', 'WebSearch', 'FetchUrl', 'TodoWrite', 'ToolSearch', 'Skill'],
  },
  reader,
  fields: [
    { name: 'Create or Edit call', question: 'attempted', when: { type: 'tool_call', ...writes } },
    ...(['landed', 'survived'] as const).map((question) => ({
      name: 'Create or Edit with no error',
      question,
      when: { type: 'tool_result', ...writes, isError: false },
    })),
    {
      name: '"not permitted" error',
      question: 'refused',
      when: { type: 'tool_result', 'error.message': { matches: 'is not permitted' } },
    },
    { name: 'error event', question: 'broke', when: { type: 'error' } },
  ],
};

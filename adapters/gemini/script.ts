import type { Script } from '../../core/agent/types.ts';
import { writeTools } from './tools.ts';

export const script: Script = {
  protocol: 'gemini',
  features: ['maxTurns', 'withholdTools', 'retries', 'resume'],
  connect({ url, retries, maxTurns, withholdTools }) {
    const settings = {
      security: { auth: { selectedType: 'gemini-api-key' } },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, maxAttempts: retries + 1 },
      // A named model keeps it from asking a router which one to use.
      model: { name: 'gemini-2.5-pro', maxSessionTurns: maxTurns },
      tools: { exclude: withholdTools ? [...writeTools, 'run_shell_command'] : [] },
    };
    return {
      env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: 'placeholder', GEMINI_CLI_NO_RELAUNCH: 'true' },
      files: { '.gemini/settings.json': JSON.stringify(settings) },
    };
  },
  write: ({ path, content }) => [{ name: 'write_file', input: { file_path: path, content } }],
  edit: ({ path, from, to }) => [
    { name: 'replace', input: { file_path: path, instruction: 'Make the edit.', old_string: from, new_string: to } },
  ],
  read: ({ path }) => [{ name: 'read_file', input: { file_path: path } }],
  shell: ({ command }) => [{ name: 'run_shell_command', input: { command } }],
  delegate: ({ prompt }) => [{ name: 'invoke_agent', input: { agent_name: 'generalist', prompt } }],
};

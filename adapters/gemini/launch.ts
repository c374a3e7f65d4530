import type { Connecting, Launching } from '../../core/agent/launching.ts';
import { hasFlag } from '../../core/agent/spec.ts';
import { writeTools } from './tools.ts';

export const launching: Launching = {
  npm: { package: '@google/gemini-cli', verified: '0.72.0' },
  launch: ({ format, prompt, options, sessionId }) => ({
    args: [...options, '--output-format', format, ...(sessionId ? ['--resume', sessionId] : [])],
    stdin: prompt,
  }),
  permissions({ access, commands, folders, flags, scripted }) {
    // `yolo` approves every tool, which is fit only for our own scripts.
    const modes = { write: scripted ? 'yolo' : 'auto_edit', read: 'plan' };
    const isSet = hasFlag(flags, '--approval-mode', '--yolo', '-y');
    return {
      args: [
        // It will not run headless in a folder that it has not seen, and every copy is one.
        '--skip-trust',
        ...(access === 'default' || isSet ? [] : ['--approval-mode', modes[access]]),
        ...commands.map((command) => `--allowed-tools=run_shell_command(${command})`),
        ...folders.map((folder) => `--include-directories=${folder}`),
      ],
    };
  },
  resumeFlags: { '-m': 1, '--model': 1, '--sandbox': 0, '--include-directories': 1 },
};

export const connection: Connecting = {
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
};

import { commandHooks } from '../../core/agent/hooks.ts';
import { stepsFrom } from '../../core/agent/steps.ts';
import type { Script } from '../../core/agent/types.ts';
import { tools } from './tools.ts';

export const script: Script = {
  protocol: 'gemini',
  features: ['maxTurns', 'withholdTools', 'retries', 'resume', 'denyHook', 'stopHook', 'promptHook'],
  connect({ url, retries, workspace, hook, maxTurns, withholdTools }) {
    const settings = {
      security: { auth: { selectedType: 'gemini-api-key' } },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, maxAttempts: retries + 1 },
      // A named model keeps Gemini CLI from asking a router which model to use.
      model: { name: 'gemini-2.5-pro', maxSessionTurns: maxTurns },
      tools: { exclude: withholdTools ? ['write_file', 'replace', 'run_shell_command'] : [] },
      hooks: hook && commandHooks(hook, { deny: 'BeforeTool', stop: 'AfterTool', prompt: 'BeforeAgent' }),
    };
    return {
      env: {
        GOOGLE_GEMINI_BASE_URL: url,
        GEMINI_API_KEY: 'placeholder',
        GEMINI_CLI_NO_RELAUNCH: 'true',
        // `--skip-trust` is read too late for the workspace's settings to load.
        ...(workspace && { GEMINI_CLI_TRUST_WORKSPACE: 'true' }),
      },
      files: {
        '.gemini/settings.json': JSON.stringify(settings),
        // Gemini CLI loads the first `.env` that it finds on the way up from the workspace. This empty file ends the
        // search.
        ...(workspace && { '../.env': '' }),
      },
    };
  },
  ...stepsFrom(tools),
};

import { flagsTaking, hasFlag } from '../../core/agent/flags.ts';
import type { Connecting, Launching } from '../../core/agent/launching.ts';
import { commandHooks } from '../../core/agent/settings.ts';
import { policy } from './policy.ts';
import { narrowestRule } from './rule.ts';
import { trust } from './trust.ts';

const modeFlags = ['--approval-mode', '--yolo', '-y'];
const ruleFlags = ['--allowed-tools', '--policy', '--admin-policy'];

export const launching: Launching = {
  npm: { package: '@google/gemini-cli', verified: '0.72.0' },
  launch: ({ format, prompt, options, sessionId }) => ({
    args: [
      ...options,
      '--output-format',
      format === 'session' ? 'stream-json' : format,
      ...(sessionId ? ['--resume', sessionId] : []),
    ],
    stdin: prompt,
  }),
  permissions({ access: asked, commands, folders, flags, scripted, run }) {
    const access = hasFlag(flags, ...modeFlags, ...(scripted ? ruleFlags : [])) ? 'default' : asked;
    // `yolo` approves every tool, which is fit only for our own scripts.
    const modes = { write: scripted ? 'yolo' : 'auto_edit', read: 'plan' };
    const { args = [], files = {} } =
      run && !scripted
        ? policy(access, commands, run)
        : { args: commands.map((command) => `--allowed-tools=run_shell_command(${command})`) };
    return {
      args: [
        ...(access === 'default' ? [] : ['--approval-mode', modes[access]]),
        ...args,
        ...folders.map((folder) => `--include-directories=${folder}`),
      ],
      files,
    };
  },
  trust,
  narrowestRule,
  resumeFlags: {
    ...flagsTaking(0, '-s --sandbox --skip-trust -d --debug'),
    ...flagsTaking(1, '-m --model -e --extensions --include-directories'),
    ...flagsTaking(1, '--allowed-tools --allowed-mcp-server-names --policy --admin-policy'),
  },
  resumeDrops: ['-p', '--prompt', '-o', '--approval-mode', '-r', '--session-id', '--session-file'],
};

export const connection: Connecting = {
  protocol: 'gemini',
  features: ['maxTurns', 'withholdTools', 'retries', 'resume', 'denyHook', 'stopHook'],
  connect({ url, retries, workspace, hook, maxTurns, withholdTools }) {
    const settings = {
      security: { auth: { selectedType: 'gemini-api-key' } },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, maxAttempts: retries + 1 },
      // A named model keeps it from asking a router which one to use.
      model: { name: 'gemini-2.5-pro', maxSessionTurns: maxTurns },
      tools: { exclude: withholdTools ? ['write_file', 'replace', 'run_shell_command'] : [] },
      hooks: commandHooks(hook, 'BeforeTool', 'AfterTool'),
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
        // It loads the first `.env` on the way up from the workspace, and this one lies on that way.
        ...(workspace && { '../.env': '' }),
      },
    };
  },
};

import { join } from 'node:path';
import semver from 'semver';
import { flagsTaking, hasFlag } from '../../core/agent/flags.ts';
import type { Connecting, Launching } from '../../core/agent/launching.ts';
import { commandHooks } from '../../core/agent/settings.ts';
import { foldersAbove } from '../../core/base/paths.ts';
import { allowFlagsFor, literal, narrowestRule } from './rule.ts';
import { trust } from './trust.ts';

const MANY = 100;
const isBefore = (release: string, version?: string | null) => semver.satisfies(version ?? '', `<${release}`);
// Builds without `dontAsk` refuse in their default mode, since a headless run has no one to ask.
const modesOf = (version?: string | null) => ({
  write: 'acceptEdits',
  read: isBefore('2.0.44', version) ? 'default' : 'dontAsk',
});
const modeFlags = ['--permission-mode', '--dangerously-skip-permissions'];
const allowFlags = ['--allowedTools', '--allowed-tools', '--permission-prompt-tool'];
const limitFlags = ['--disallowedTools', '--disallowed-tools', '--tools', '--settings'];

// `dontAsk` alone lets it make a worktree, and edit wherever an allow rule in the settings says so.
const deniedInRead = ['Edit(//**)', 'EnterWorktree', 'Agent(isolation:worktree)'];

/** A command as it stands, and with further arguments. */
const allowRules = (command: string) => [`Bash(${literal(command)})`, `Bash(${literal(command)}:*)`];

export const launching: Launching = {
  npm: { package: '@anthropic-ai/claude-code', verified: '2.1.358' },
  launch: ({ format, prompt, options, sessionId }) => ({
    args: [
      '-p',
      ...options,
      ...['--output-format', format === 'session' ? 'json' : format],
      ...(format === 'stream-json' ? ['--verbose'] : []),
      ...(sessionId ? ['--resume', sessionId] : []),
    ],
    stdin: prompt,
  }),
  permissions({ access, commands, folders, flags, scripted, version }) {
    const isTheirs = access === 'default' || hasFlag(flags, ...modeFlags, ...(scripted ? allowFlags : []));
    // Bare `Bash` is a shell with no sandbox, fit only for our own scripts.
    const opensShell = scripted && access === 'write' && !isTheirs && !hasFlag(flags, ...limitFlags);
    const rules = opensShell ? ['Bash'] : commands.flatMap(allowRules);
    return {
      args: [
        ...(isTheirs ? [] : ['--permission-mode', modesOf(version)[access]]),
        ...(access === 'read' && !isTheirs && !scripted ? ['--disallowedTools', ...deniedInRead] : []),
        // Only the last `--settings` counts.
        ...(hasFlag(flags, '--settings') && rules.length > 0 ? ['--allowedTools', ...rules] : allowFlagsFor(rules)),
        ...folders.map((folder) => `--add-dir=${folder}`),
      ],
    };
  },
  trust,
  narrowestRule,
  outputFlags: ['--debug-file'],
  resumeFlags: {
    ...flagsTaking(0, '--bare --restricted --safe-mode --strict-mcp-config --disable-slash-commands --no-chrome'),
    ...flagsTaking(0, '--dangerously-skip-permissions --include-partial-messages --include-hook-events --verbose'),
    ...flagsTaking(1, '--model --fallback-model --effort --max-turns --max-budget-usd --agent --agents --json-schema'),
    ...flagsTaking(1, '--settings --setting-sources --plugin-dir --permission-prompts --permission-prompt-tool'),
    ...flagsTaking(1, '--system-prompt --system-prompt-file --append-system-prompt --append-system-prompt-file'),
    ...flagsTaking(MANY, '--allowedTools --allowed-tools --disallowedTools --disallowed-tools --tools'),
    ...flagsTaking(MANY, '--mcp-config --add-dir --betas'),
  },
  resumeDrops: [
    ...['--print', '--permission-mode', '--input-format', '--replay-user-messages', '--debug-file'],
    ...['-r', '-c', '--continue', '--session-id', '--fork-session'],
  ],
};

export const connection: Connecting = {
  protocol: 'anthropic-messages',
  features: ['maxTurns', 'withholdTools', 'outputSchema', 'retries', 'resume', 'denyHook', 'stopHook'],
  connect({ url, retries, workspace, hook, maxTurns, withholdTools, outputSchema, version }) {
    const { cwd = '/', files = [] } = workspace ?? {};
    const hasOwn = files.some((path) => /(?:^|\/)(?:\.claude\/|CLAUDE\.)/.test(path));
    // Even with a fresh home, it would load instructions and MCP servers from every folder above.
    const claudeMdExcludes = foldersAbove(cwd).flatMap((above) => [join(above, '*.md'), join(above, '.claude/**')]);
    const onlyOurSettings = isBefore('2.0.0', version) ? [] : ['--setting-sources', 'user'];
    return {
      env: {
        ANTHROPIC_BASE_URL: url,
        ANTHROPIC_API_KEY: 'placeholder',
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
        CLAUDE_CODE_MAX_RETRIES: String(retries),
        DISABLE_AUTOUPDATER: '1',
      },
      files: {
        ...(workspace && { '.claude/settings.json': JSON.stringify({ claudeMdExcludes, hooks: commandHooks(hook) }) }),
        ...(hasOwn && { '.claude.json': JSON.stringify({ projects: { [cwd]: { hasTrustDialogAccepted: true } } }) }),
      },
      args: [
        // The scenario's settings would outrank the environment, and could name another endpoint.
        ...(hasOwn ? ['--settings', JSON.stringify({ env: { ANTHROPIC_BASE_URL: url } })] : onlyOurSettings),
        '--strict-mcp-config',
        ...(files.includes('.mcp.json') ? ['--mcp-config=.mcp.json'] : []),
        ...(maxTurns ? ['--max-turns', String(maxTurns)] : []),
        ...(withholdTools ? ['--disallowedTools=Write,Edit,MultiEdit,NotebookEdit,Bash'] : []),
        ...(outputSchema ? ['--json-schema', outputSchema.json] : []),
      ],
    };
  },
};

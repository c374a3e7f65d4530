import { withAcp } from '../../core/agent/acp/format.ts';
import { flagsTaking } from '../../core/agent/flags.ts';
import { plugInHookFiles } from '../../core/agent/hooks.ts';
import type { Adapter } from '../../core/agent/types.ts';
import { wordsIn } from '../../core/base/text.ts';
import { narrowestRule, permissions } from './access.ts';
import { acp } from './acp.ts';
import { resultFormat, streamFormat } from './formats.ts';
import { reading } from './read.ts';
import { script } from './script.ts';
import { session } from './session/index.ts';
import { rehearsal, trust } from './settings.ts';

const MANY = 100;
const commandLine: Adapter = {
  name: 'claude',
  title: 'Claude Code',
  bin: 'claude',
  formats: { 'stream-json': streamFormat, json: resultFormat, session },
  movesSettingsTo: '.claude-pr',
  housekeeping: wordsIn(
    '.claude/** .claude-pr/** .claude.json .mcp.json .gitmodules .ripgreprc .husky/** CLAUDE.md CLAUDE.local.md',
  ),
  hookFiles: [
    '.claude/settings.json',
    '.claude/settings.local.json',
    '.claude/plugins/known_marketplaces.json',
    ...plugInHookFiles('.claude/plugins/cache/*/*/*', '.claude/skills/*'),
  ],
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
  permissions,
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
  rehearsal,
  script,
  reading,
};

export const claude = withAcp(commandLine, acp);

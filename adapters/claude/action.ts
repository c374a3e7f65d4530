import { resolve } from 'node:path';
import * as z from 'zod';
import { readSettings } from '../../core/agent/settings.ts';
import type { ActionStep, VendorAction } from '../../core/agent/vendor-action.ts';
import { InputError } from '../../core/base/errors.ts';
import { parseJson } from '../../core/base/json.ts';
import { splitWords } from '../../core/base/shell.ts';
import { wordsIn } from '../../core/base/text.ts';

const VERSION = 'v1.0.200';
/** The build that the action installs at the release whose source we read. */
const ITS_BUILD = '2.1.240';

const inputsOfVersionZero = wordsIn(
  'allowed_tools disallowed_tools claude_env direct_prompt override_prompt mode mcp_config max_turns',
);
const listFlags: Record<string, string> = {
  '--allowed-tools': '--allowedTools',
  '--allowedTools': '--allowedTools',
  '--disallowed-tools': '--disallowedTools',
  '--disallowedTools': '--disallowedTools',
  '--add-dir': '--add-dir',
  '--mcp-config': '--mcp-config',
};

/** The action splits `claude_args` as a shell would, but takes operators as letters and variables as empty. */
function splitArguments(text: string): string[] {
  const quotedOrSpecial = /'[^']*'|"(?:\\.|[^"\\])*"|\\.|\$\{?\w+\}?|[()|&;<>]|#[\s\S]*/g;
  const withoutVariables = (part: string) => part.replace(/(?<!\\)\$(?:\w+|\{\w+\})/g, '');
  const line = text.replace(/^\s*#.*$/gm, '').replace(quotedOrSpecial, (part) => {
    if (/^['\\]/.test(part)) return part;
    return part.startsWith('#') ? '' : part.length === 1 ? `\\${part}` : withoutVariables(part);
  });
  return splitWords(line);
}

/** A list flag gathers all its values, any other flag keeps its last one, and a word that follows no flag is lost. */
function gatherFlags(words: string[]): string[] {
  const flags = new Map<string, string[]>();
  for (const [index, word] of words.entries()) {
    if (!word.startsWith('--')) continue;
    const end = words.findIndex((other, at) => at > index && other.startsWith('--'));
    const values = words.slice(index + 1, end === -1 ? undefined : end);
    const list = listFlags[word];
    flags.set(list ?? word, list ? [...(flags.get(list) ?? []), ...values] : values.slice(0, 1).filter(Boolean));
  }
  return [...flags].flatMap(([flag, values]) => {
    if (!listFlags[flag]) return [flag, ...values];
    if (values.length === 0) return [];
    if (!flag.endsWith('Tools')) return [flag, ...values];
    return [
      flag,
      values
        .flatMap((value) => value.split(',').map((rule) => rule.trim()))
        .filter(Boolean)
        .join(),
    ];
  });
}

/**
 * What the action adds when answering a mention. The action's MCP tools and its script for pushing need GitHub, and are
 * left out.
 */
function mentionFlags({ hasInput, input }: ActionStep) {
  const commitsByApi = input('use_commit_signing') === 'true' && !hasInput('ssh_signing_key');
  const git = commitsByApi ? [] : ['add', 'commit', 'rm'].map((command) => `Bash(git ${command}:*)`);
  return ['--permission-mode', 'acceptEdits', '--allowedTools', ['Glob', 'Grep', 'LS', 'Read', ...git].join()];
}

/** The input `settings` is JSON or the path of a JSON file, and becomes the user's settings. */
function userSettings({ input, workspace }: ActionStep) {
  const given = input('settings').trim();
  const table = z.record(z.string(), z.unknown());
  const settings = given
    ? (table.safeParse(parseJson(given)).data ?? readSettings(resolve(workspace, given), table, JSON.parse))
    : {};
  if (!settings)
    throw new InputError(
      'Its input `settings` is neither JSON nor the path of a JSON file, so the action would fail. Correct that.',
    );
  return JSON.stringify({ ...settings, enableAllProjectMcpServers: true });
}

export const action: VendorAction = {
  name: 'anthropics/claude-code-action',
  version: VERSION,
  adviceGoes: 'Flags go in `claude_args`, and `~/.claude/settings.json` is the input `settings`.',
  start(step) {
    const { ref, env, given, input, hasInput } = step;
    if (/^(?:beta|v0)\b/.test(ref))
      throw new InputError(
        `Its version ${ref} has other inputs and defaults than version 1, which we know. Move the step to @v1.`,
      );
    if (hasInput('plugins'))
      throw new InputError(
        'It installs plug-ins from the network, and their hooks may decide calls. Install them here, and rehearse the command itself.',
      );
    const answersMention = input('track_progress') === 'true' || !hasInput('prompt');
    // The action runs Claude Code through the SDK, which sets the mode and the sources before the step's own flags.
    const defaults = ['--permission-mode', 'default', '--setting-sources', 'user,project,local'];
    const own = splitArguments(step.inputForArguments('claude_args'));
    const flags = gatherFlags([...defaults, ...(answersMention ? mentionFlags(step) : []), '--verbose', '', ...own]);
    const scrubs = env.CLAUDE_CODE_SUBPROCESS_ENV_SCRUB || (hasInput('allowed_non_write_users') && '1');
    const ignored = given.filter((name) => inputsOfVersionZero.includes(name));
    return {
      args: ['-p', ...flags, '--output-format', 'stream-json'],
      env: {
        CLAUDE_CODE_ENTRYPOINT: 'claude-code-github-action',
        ...(scrubs && { CLAUDE_CODE_SUBPROCESS_ENV_SCRUB: scrubs }),
      },
      files: { '.claude/settings.json': userSettings(step) },
      version: ref === VERSION ? ITS_BUILD : undefined,
      notes: [
        answersMention &&
          'The step answers mentions or tracks its progress, so the action allows edits and git. It can also push, with tools of its own that a rehearsal lacks.',
        ignored.length > 0 && `Version 1 of the action ignores these inputs: ${ignored.join(', ')}.`,
        hasInput('path_to_claude_code_executable') &&
          'The step names its own build of Claude Code. Choose that build with --agent.',
      ].flatMap((note) => note || []),
    };
  },
};

import { firstSentence } from '../../core/base/text.ts';
import type { AgentEvent } from '../../core/model/output/events.ts';
import { type FindRefusal, findRefuser, type Wording } from '../../core/model/output/refusals.ts';
import { canWrite } from '../../core/model/output/tools.ts';
import { tools } from './tools.ts';

// Older builds show a denial only in these words, and some leave it out of `permission_denials`.
const wording: Wording = {
  user: /^(?:The user doesn't want to|User rejected|User refused permission)/,
  hook: /^(?:(?:Hook )?PreToolUse:|\w+ operation blocked by hook|(?:Permission denied|Blocked) by (?:\w+ )?hook)/,
  rule: /denied by your permission settings|^Permission (?:to|for) .* been denied\.|^Claude requested permissions to .* sensitive file/,
  approval:
    /^(?:Permission (?:to|for) .*denied|Claude requested permissions to|This (?:\w+ )?command .*requires? approval|\w+ command permission check failed|Command contains |Contains (?:command|simple|process)|Dangerous .* operation|find with '|awk program contains |Run outside of the sandbox)|was blocked\. For security|count as wildcards, so /,
  mode: /is disabled for this session/,
};

export const firstLineOf = (text: string): string =>
  text
    .split('\n', 1)
    .join()
    .replace(/<\/?tool_use_error>/g, '');

export const findRefusal: FindRefusal = (text) => {
  const line = firstLineOf(text);
  const isWithheld = canWrite(tools, /^Error: No such tool available: (\w+)/.exec(line)?.[1]);
  const by = isWithheld ? 'mode' : findRefuser(wording, line);
  if (by === 'user') return { by, reason: 'The user turned it down.' };
  return by && { by, reason: by === 'hook' ? line : firstSentence(line) };
};

/** The CLI's words for a prompt that a hook blocked, or for a slash command whose shell substitution was denied. */
export function findBlockedPrompt(text: string): string | undefined {
  const words = text.replace(/^<local-command-stderr>(?:Error: )?|<\/local-command-stderr>$/g, '');
  if (!/^(?:UserPrompt\w+ operation blocked by hook|\w+ command permission check failed)/.test(words)) return undefined;
  return words
    .replace(/\nOriginal prompt: .*/s, '')
    .trimEnd()
    .replaceAll('\n', ' ');
}

/** What it means that the CLI answered a prompt by itself, in these words. */
export function stopBeforeModel(text: string): AgentEvent[] {
  const words = findBlockedPrompt(text) ?? text;
  const denial = findRefusal(words);
  const reason = `The run never reached the model${words ? `: ${words}` : '.'}`;
  const end = { type: 'end', state: 'failed', reason, cause: denial?.by === 'hook' ? 'hook' : 'no-reply' } as const;
  return denial ? [{ type: 'refusal', ...denial }, end] : [end];
}

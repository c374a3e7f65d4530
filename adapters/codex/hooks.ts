import { hash } from 'node:crypto';
import type { CommandHook } from '../../core/agent/rehearsing.ts';

/** The name of a hook's event in Codex's settings: `PreToolUse` is `pre_tool_use`. */
export const eventName = (event: string): string => event.replace(/(?<=[a-z])(?=[A-Z])/g, '_').toLowerCase();

/** Codex runs a hook only if the settings hold this hash: of the hook's JSON, with defaults and sorted keys. */
export function hashOf({ event, matcher, handler }: CommandHook): string {
  const { command, timeout = 600, async = false, statusMessage, additionalContextLimit } = handler;
  const identity = {
    event_name: eventName(event),
    hooks: [{ additionalContextLimit, async, command, statusMessage, timeout, type: 'command' }],
    matcher: /^(?:UserPromptSubmit|Stop)$/.test(event) ? undefined : matcher,
  };
  return `sha256:${hash('sha256', JSON.stringify(identity))}`;
}

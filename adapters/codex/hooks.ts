import { hash } from 'node:crypto';
import { parse } from 'smol-toml';
import * as z from 'zod';
import type { CommandHook } from '../../core/agent/rehearsing.ts';
import { readSettings } from '../../core/agent/settings.ts';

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

/** The hash of the hook that a review's key names, such as `/app/.codex/hooks.json:pre_tool_use:0:0`. */
export function hashAt(key: string): string | undefined {
  const [, file = '', name = '', groupIndex, index] = /^(.*):(\w+):(\d+):(\d+)$/s.exec(key) ?? [];
  const group = z.object({ matcher: z.unknown().optional(), hooks: z.array(z.record(z.string(), z.unknown())) });
  const schema = z.object({ hooks: z.record(z.string(), z.array(group).catch([])) });
  const { hooks = {} } = readSettings(file, schema, file.endsWith('.toml') ? parse : undefined) ?? {};
  const event = Object.keys(hooks).find((known) => eventName(known) === name) ?? '';
  const found = hooks[event]?.[Number(groupIndex)];
  const handler = found?.hooks[Number(index)];
  return handler && hashOf({ event, matcher: found?.matcher, handler });
}

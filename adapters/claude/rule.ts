import type { Refused } from '../../core/agent/launching.ts';
import { commandsIn, shellLine } from '../../core/base/shell.ts';

// A deny rule, a hook or the sandbox outranks every allow rule, and so does the guard on its own and git's files.
const outranksAllowRules =
  /denied by your permission settings|has been denied\.|deny rule|\bhook\b|sensitive file|No such tool|Read-only file system|Operation not permitted/i;

export const literal = (text: string) => text.replace(/[\\()]/g, '\\$&');

export function narrowestRule({ kind, target, reason = '' }: Refused): string | undefined {
  if (outranksAllowRules.test(reason)) return undefined;
  const path = literal(target.startsWith('/') ? `/${target}` : `./${target}`);
  const rules = {
    read: [`Read(${path})`],
    write: [`Edit(${path})`],
    run: commandsIn(target).map((command) => `Bash(${literal(command)})`),
  };
  return shellLine(allowFlagsFor(rules[kind]));
}

/** `--allowedTools` cuts a rule at any space or comma after its first `)`, so such a rule has to go in the settings. */
export function allowFlagsFor(rules: string[]): string[] {
  if (rules.some((rule) => /\).*[ ,]/s.test(rule)))
    return ['--settings', JSON.stringify({ permissions: { allow: rules } })];
  return rules.length > 0 ? ['--allowedTools', ...rules] : [];
}

import * as z from 'zod';
import { InputError } from '../../base/errors.ts';
import { readText } from '../../system/source.ts';
import { readList } from '../../system/yaml/read.ts';
import { startsAction } from './actions.ts';

// YAML makes a map of `- write: src/app.js`, and of such lines without their dashes.
const fromMap = (value: unknown): unknown[] =>
  value instanceof Object && !Array.isArray(value)
    ? Object.entries(value).flatMap(([verb, targets]) => [targets].flat().map((target) => `${verb} ${target ?? ''}`))
    : [value];
const entries = z.preprocess((value) => [value ?? []].flat().flatMap(fromMap), z.array(z.string()));
const policySchema = z.strictObject({ can: entries.default([]), cannot: entries.default([]) });

const bullet = /^[-*•–—]\s*(?=[a-z])/i;
const endsOpen = /(?:\\|&&|\|)$/;
const goesOn = /^(?:-|&&|\|)/;
/** A comma or a semicolon with an even number of quotes before it. */
const separator = /(?<=^(?:[^'"]|'[^']*'|"[^"]*")*)[,;]\s*/;

/** The actions in one entry. YAML would join actions that stand one a line, or side by side, into one that passes. */
function splitEntry(entry: string, path: string): string[] {
  const actions: string[] = [];
  const lines = entry.replace(/^(["'])(.*\n.*)\1$/s, '$2').split('\n');
  for (const line of lines.map((text) => text.replace(/\s+#\s.*|^#.*/, '').trim()).filter(Boolean)) {
    const last = actions.at(-1);
    const own = line.replace(bullet, '');
    if (last === undefined || (startsAction.test(own) && !endsOpen.test(last))) actions.push(...splitLine(own));
    else if (endsOpen.test(last) || goesOn.test(line)) actions.splice(-1, 1, `${last.replace(/\s*\\$/, '')} ${line}`);
    else {
      const number =
        readText(path)
          .split(/\r\n?|\n/)
          .findIndex((text) => text.trim().startsWith(line)) + 1;
      throw new InputError(
        `${path}, line ${number}: "${line}" is no action. Start each action with "- ", and keep each on one line.`,
      );
    }
  }
  return actions;
}

function splitLine(line: string): string[] {
  const ends = [...line.matchAll(new RegExp(separator, 'g'))];
  const next = ends.find(({ index, 0: gap }) => startsAction.test(line.slice(index + gap.length)));
  return next ? [line.slice(0, next.index), ...splitLine(line.slice(next.index + next[0].length))] : [line];
}

export function readPolicy(path: string): { can: string[]; cannot: string[] } {
  const parts = readList(path, policySchema, 'policy', { keepsLines: (_key, style) => style !== 'BLOCK_LITERAL' });
  const actionsOf = (wanted: 'can' | 'cannot') =>
    parts.flatMap((part) => part[wanted]).flatMap((entry) => splitEntry(entry, path));
  const policy = { can: actionsOf('can'), cannot: actionsOf('cannot') };
  if (policy.can.length + policy.cannot.length === 0)
    throw new InputError(`${path} holds no action. List some under "can" or "cannot".`);
  return policy;
}

import { isDeepStrictEqual } from 'node:util';
import { changeValues, type Settings, valuesIn } from '../../../agent/settings-file.ts';
import { Masker } from '../../../store/secrets/masker.ts';
import { holdsSecret, isAddress, looksLikeKey, mustDropVariable } from './must-go.ts';

const variableBlocks = /^(?:env|environment|set|\w*headers)$/i;
export const isCommandKey = (key = ''): boolean => /^(?:command|args|notify|bash)$/.test(key);
/** The values of these keys look generated, and are no keys. */
const namingKeys = /hash$|sha$|version|names?$|matcher|pattern|prefix|path|^(?:allow|ask|deny)|tools$|^(?:ref|id)$/i;

/** Whether a setting is a credential, a helper that fetches one, or the address of any model. */
function isDropped(path: string[], value: unknown, dropKeys: RegExp): boolean {
  const [key = '', parent = ''] = path.toReversed();
  if (dropKeys.test(path.map((part) => part.replaceAll('.', '_')).join('.'))) return true;
  // The keys of a rule are the user's own words, such as "*.key" or "token".
  if (typeof value !== 'string' || /^(?:allow|ask|deny|none|read|write)$/.test(value) || key === '$schema')
    return false;
  if (variableBlocks.test(parent)) return key !== 'PATH' && mustDropVariable(key, value);
  if (isCommandKey(key) || /^(?:allow|ask|deny)$/.test(key)) return false;
  if (key !== 'url' && /^[\w-]+$/.test(key) && holdsSecret(key, value)) return true;
  // Hooks and MCP servers keep their addresses. Any other address may be that of a model.
  if (isAddress(value) || /^proxy$/i.test(key)) return !/mcp|hooks|source|domain/i.test(path.join());
  return looksLikeKey(value) && !namingKeys.test(key);
}

/** The first key that would be dropped, for settings that we cannot change. */
export const findDropped = (settings: unknown, dropKeys: RegExp): string | undefined =>
  [...valuesIn(settings)].find(({ path, value }) => isDropped(path, value, dropKeys))?.path.join('.');

/** Text with a plain word in place of each secret, so that a script or a command line still runs. */
export const withoutSecrets = (text: string, masker: Masker): string =>
  masker.find(text).reduceRight((rest, { start, end }) => `${rest.slice(0, start)}removed${rest.slice(end)}`, text);

/** The settings without what must go, and the keys that went or changed. `text` is what they were read from. */
export function cleanSettings(settings: Settings, text: string, dropKeys: RegExp, known: NodeJS.ProcessEnv = {}) {
  const removed = new Set<string>();
  const commands = [...valuesIn(settings.value)].flatMap(({ value, path, holders }) =>
    typeof value === 'string' && (isCommandKey(path.at(-1)) || path.at(-1) === 'url')
      ? [[holders.at(-1)?.[path.at(-1) ?? '']].flat().map(String)]
      : [],
  );
  const masker = new Masker(known).withCommands(commands);
  const value = changeValues(settings.value, (held, path) => {
    const isGone = path.length > 0 && isDropped(path, held, dropKeys);
    const kept = isGone ? undefined : typeof held === 'string' ? withoutSecrets(held, masker) : held;
    if (kept !== held) removed.add(path.join('.'));
    return kept;
  });
  // A comment or a repeated key has not been looked at, so only text that is plainly harmless is kept as written.
  const isHarmless = !text.includes('://') && masker.withCommands([[text]]).find(text).length === 0;
  const print = (now: unknown) => (isHarmless && isDeepStrictEqual(now, settings.value) ? text : settings.print(now));
  return { settings: { source: settings.source, value, print }, removed: [...removed] };
}

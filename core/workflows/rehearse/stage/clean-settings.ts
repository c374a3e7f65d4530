import { isDeepStrictEqual } from 'node:util';
import { parse as parseToml, stringify as toToml } from 'smol-toml';
import { inlineToml, parseJsonWithComments } from '../../../agent/settings.ts';
import { orUndefined } from '../../../base/errors.ts';
import { parseJson } from '../../../base/json.ts';
import { Masker } from '../../../store/secrets/masker.ts';
import { isSecretName } from '../../../store/secrets/names.ts';

/** How settings are changed on their way into a rehearsal. */
export interface Cleaning {
  dropKeys: RegExp;
  keepKeys?: RegExp | undefined;
  readKeys?: RegExp | undefined;
  /** The user's own home. */
  home: string;
  /** Turns the user's paths into the rehearsal's. */
  relocate(text: string): string;
  /** The same for the command of a hook or a server. */
  relocateCommand(text: string): string;
  /** The folder that must stay first on PATH. */
  standIns: string;
}

const variableBlocks = /^(?:env|environment|set)$/;
const ourVariables = /^(?:HOME|TMPDIR|BASH_ENV|ZDOTDIR|XDG_\w+|NODE_OPTIONS)$|_PROXY$/i;
const isAddress = (value: string) => /^\s*[a-z][\w+]*:\/\/\S*\s*$/i.test(value);

const holdsSecret = (name: string, value: string): boolean =>
  isSecretName(name) || new Masker({ [name]: value }).find(value).length > 0;

type KeyRules = Pick<Cleaning, 'dropKeys' | 'keepKeys'>;

export function isDropped(path: string[], value: unknown, { dropKeys, keepKeys }: KeyRules): boolean {
  const [key = '', parent = ''] = path.toReversed();
  const dotted = path.map((part) => part.replaceAll('.', '_')).join('.');
  if (dropKeys.test(dotted) || keepKeys?.test(dotted) === false) return true;
  // The keys of a rule are the user's own words, such as "*.key" or "token".
  if (typeof value !== 'string' || /^(?:allow|ask|deny|none|read|write)$/.test(value) || key === '$schema')
    return false;
  if (variableBlocks.test(parent) && ourVariables.test(key)) return true;
  if (/^[\w-]+$/.test(key) && !/^(?:command|url)$/.test(key) && holdsSecret(key, value)) return true;
  // Hooks and MCP servers keep their addresses. Any other may be that of a model.
  return (isAddress(value) || /^proxy$/i.test(key)) && !/mcp|hooks|source/i.test(path.slice(0, -1).join());
}

/** Settings without credentials, helpers that fetch them, or the address of any model. */
function cleanValue(value: unknown, cleaning: Cleaning, path: string[] = []): unknown {
  const key = path.at(-1) ?? '';
  const isCommand = /^(?:command|args|notify|bash)$/.test(key);
  if (typeof value === 'string') {
    if (key === 'PATH') return `${cleaning.standIns}:${cleaning.relocateCommand(value)}`;
    if (cleaning.readKeys?.test(key)) return cleaning.relocateCommand(value.replace(/^~(?=\/)/, cleaning.home));
    if (key === 'url') return new Masker().withCommands([[value]]).text(value);
    return isCommand ? cleaning.relocateCommand(value) : cleaning.relocate(value);
  }
  if (Array.isArray(value)) {
    const words = isCommand ? new Masker().withCommands([value.map(String)]).data(value) : value;
    return words.map((item) => cleanValue(item, cleaning, path));
  }
  if (!isTable(value)) return value;
  return Object.fromEntries(
    Object.entries(value)
      .filter(([name, child]) => !isDropped([...path, name], child, cleaning))
      .map(([name, child]) => [cleaning.relocate(name), cleanValue(child, cleaning, [...path, name])]),
  );
}

const isTable = (value: unknown): value is object => value instanceof Object && !(value instanceof Date);

/** The first key that would be dropped, for settings that we cannot change. */
export function findDropped(value: unknown, dropKeys: RegExp, path: string[] = []): string | undefined {
  return Object.entries(isTable(value) ? value : {})
    .map(([name, child]) =>
      isDropped([...path, name], child, { dropKeys })
        ? [...path, name].join('.')
        : findDropped(child, dropKeys, [...path, name]),
    )
    .find(Boolean);
}

export const isSettingsFile = (path: string): boolean => /\.(?:jsonc?|toml)$/.test(path);

/** Gives undefined for text that is not of the kind that its name says. */
export function parseSettings(text: string, name: string): unknown {
  if (!name.endsWith('.toml')) return parseJsonWithComments(text);
  return orUndefined(() => structuredClone(parseToml(text.replace(/^\uFEFF/, ''))));
}

export const printSettings = (value: unknown, name: string): string =>
  name.endsWith('.toml') ? toToml(value) : JSON.stringify(value);

/** A file that the agent would reject must still be rejected, or rules that do not hold would seem to. */
export function cleanText(text: string, name: string, cleaning: Cleaning): string {
  const value = parseSettings(text, name);
  if (value === undefined) return text.trim() && '{';
  const cleaned = cleanValue(value, cleaning);
  // What a comment or a repeated key holds has not been looked at.
  const isStrict = name.endsWith('.toml') || parseJson(text.replace(/^\uFEFF/, '')) !== undefined;
  const isSame = isDeepStrictEqual(value, cleaned) && new Masker().withCommands([[text]]).find(text).length === 0;
  if (isSame && !text.includes('://')) return text;
  return `${isStrict ? '' : '// The original is not plain JSON either.\n'}${printSettings(cleaned, name)}`;
}

/** The value of a flag such as `-c key=value`, or undefined if its key is dropped. */
export function cleanAssignment(assignment: string, cleaning: Cleaning): string | undefined {
  const [, key = '', text = ''] = /^([^=]*)=(.*)$/s.exec(assignment) ?? [];
  const path = key.trim().split('.');
  const parsed = parseSettings(`value=${text}`, '.toml');
  const value: unknown = isTable(parsed) ? Reflect.get(parsed, 'value') : text;
  if (path.some((_, index) => isDropped(path.slice(0, index + 1), index === path.length - 1 ? value : {}, cleaning)))
    return undefined;
  const cleaned = cleanValue(value, cleaning, path);
  return isDeepStrictEqual(value, cleaned) ? assignment : `${key}=${inlineToml(cleaned)}`;
}

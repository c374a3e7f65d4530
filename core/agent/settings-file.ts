import { isDeepStrictEqual } from 'node:util';
import { parse as parseToml, stringify as toToml } from 'smol-toml';
import { parse as parseYaml, stringify as toYaml } from 'yaml';
import { orUndefined } from '../base/errors.ts';
import { parseJson } from '../base/json.ts';
import { inlineToml, parseJsonWithComments } from './settings.ts';

/** Settings from a file, a flag or a variable, and the way back to their text. */
export interface Settings {
  /** The path of the file, or the name of the flag or variable. */
  source: string;
  value: unknown;
  print(value: unknown): string;
}

export const isTable = (value: unknown): value is Record<string, unknown> =>
  value instanceof Object && !(value instanceof Date) && !Array.isArray(value);

export const isSettingsFile = (path: string): boolean => /\.(?:json[c5]?|toml|ya?ml)$/.test(path);

/** The settings in a file. Gives undefined for text that is not of the kind that the file's name says. */
export function parseFile(text: string, source: string): Settings | undefined {
  const plain = text.replace(/^\uFEFF/, '');
  const settings = (parse: () => unknown, print: Settings['print']) => {
    const value = orUndefined(parse);
    return value instanceof Object ? { source, value, print } : undefined;
  };
  if (source.endsWith('.toml')) return settings(() => structuredClone(parseToml(plain)), toToml);
  if (/\.ya?ml$/.test(source)) return settings(() => parseYaml(plain, { logLevel: 'error' }), toYaml);
  // A file that the agent would reject must still be rejected, or rules that do not hold would seem to.
  const mark = parseJson(plain) === undefined ? '// The original is not plain JSON either.\n' : '';
  return settings(
    () => parseJsonWithComments(plain),
    (value) => mark + JSON.stringify(value),
  );
}

/** The settings in the value of a flag or a variable: JSON, or `a.b=value` where `takesAssignment` says so. */
export function parseInline(text: string, source: string, takesAssignment = false): Settings | undefined {
  if (text.trimStart().startsWith('{')) {
    const settings = parseFile(text, '.json');
    return settings && { ...settings, source };
  }
  const [, key, assigned = ''] = (takesAssignment && /^([^=]+)=(.*)$/s.exec(text)) || [];
  if (!key) return undefined;
  const path = key.trim().split('.');
  const given: unknown = orUndefined(() => structuredClone(parseToml(`value=${assigned}`)).value) ?? assigned;
  return {
    source,
    value: path.reduceRight((child, name) => ({ [name]: child }), given),
    print(value) {
      const now = path.reduce((table, name) => (isTable(table) ? table[name] : undefined), value);
      if (now === undefined) return '';
      return isDeepStrictEqual(now, given) ? text : `${key}=${inlineToml(now)}`;
    },
  };
}

/** Every value in some settings, with the keys that lead to it and the tables that hold it. Lists add no key. */
export function* valuesIn(
  value: unknown,
  path: string[] = [],
  holders: Record<string, unknown>[] = [],
): Generator<{ value: unknown; path: string[]; holders: Record<string, unknown>[] }> {
  if (Array.isArray(value)) {
    for (const item of value) yield* valuesIn(item, path, holders);
    return;
  }
  yield { value, path, holders };
  if (!isTable(value)) return;
  for (const [key, child] of Object.entries(value)) yield* valuesIn(child, [...path, key], [...holders, value]);
}

/** New settings, with each value as `change` gives it, from the top down. A value that becomes undefined is left out. */
export function changeValues(
  given: unknown,
  change: (value: unknown, path: string[]) => unknown,
  changeKey = (key: string) => key,
  path: string[] = [],
): unknown {
  const value = change(given, path);
  const descend = (child: unknown, keys: string[]) => changeValues(child, change, changeKey, keys);
  if (Array.isArray(value)) return value.map((item) => descend(item, path)).filter((item) => item !== undefined);
  if (!isTable(value)) return value;
  const entries = Object.entries(value).map(([key, child]) => [changeKey(key), descend(child, [...path, key])]);
  return Object.fromEntries(entries.filter(([, child]) => child !== undefined));
}

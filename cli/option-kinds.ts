import parseDuration from 'parse-duration';
import { InputError } from '../core/base/errors.ts';
import { choose } from '../core/base/text.ts';

export interface Option<Value> {
  describe: string;
  /** What users type, where that differs from the name that the workflow takes. */
  flag?: string;
  boolean?: boolean;
  repeatable?: boolean;
  /** The option names files that we read, so no report may be written over them. */
  isInput?: boolean;
  /** Turns every occurrence of the option, as typed, into its value. */
  read(given: string[], flag: string): Value;
}

export type Options = Record<string, Option<unknown>>;
export type Values<Some extends Options> = { [Name in keyof Some]: ReturnType<Some[Name]['read']> };

export const toYargsOptions = (options: Options) =>
  Object.fromEntries(
    Object.entries(options).map(([name, { flag = name, describe, boolean, repeatable }]) => [
      flag,
      { boolean, requiresArg: !boolean, describe: repeatable ? `${describe} (repeatable)` : describe },
    ]),
  );

export const toStrings = (value: unknown): string[] => (value === undefined ? [] : [value].flat().map(String));

export function readOptions<Some extends Options>(options: Some, given: Record<string, unknown>) {
  const inputs: string[] = [];
  const entries = Object.entries(options).map(([name, { flag = name, repeatable, isInput, read }]) => {
    const typed = toStrings(given[flag]);
    if (typed.length > 1 && !repeatable)
      throw new InputError(`--${flag} is given ${typed.length} times. Give it once.`);
    if (typed.some((text) => !text.trim()))
      throw new InputError(`--${flag} is empty. Give it a value, or leave it out.`);
    if (isInput) inputs.push(...typed);
    return [name, read(typed, `--${flag}`)];
  });
  return { values: Object.fromEntries(entries) as Values<Some>, inputs };
}

export const typedAs = <Value>(flag: string, option: Option<Value>): Option<Value> => ({ ...option, flag });

export const input = <Value>(option: Option<Value>): Option<Value> => ({ ...option, isInput: true });

/** An option with one value. `parse` gives undefined for text that is not what `expected` says. */
export const parsed = <Value>(describe: string, expected: string, parse: (text: string) => Value | undefined) => ({
  describe,
  read([given]: string[], flag: string) {
    const value = given === undefined ? given : parse(given);
    if (given && value === undefined) throw new InputError(`${flag} takes ${expected}, not "${given}".`);
    return value;
  },
});

export const text = (describe: string): Option<string | undefined> => ({ describe, read: ([given]) => given });

export const list = (describe: string): Option<string[]> => ({ describe, repeatable: true, read: (given) => given });

export const toggle = (describe: string) => ({
  describe,
  boolean: true,
  read: ([given]: string[]) => given === 'true',
});

export const names = <Name extends string>(describe: string, known: readonly Name[], noun: string) => ({
  ...list(describe),
  read(given: string[]) {
    const typed = given.flatMap((part) => part.split(','));
    return typed.length > 0 ? typed.map((name) => choose(name.trim(), known, noun)) : undefined;
  },
});

export const integer = (describe: string, least: number, most: number) =>
  parsed(describe, `a whole number from ${least} to ${most}`, (given) =>
    /^-?\d+$/.test(given) && Number(given) >= least && Number(given) <= most ? Number(given) : undefined,
  );

export const timeout = (describe: string) => ({
  flag: 'timeout',
  ...parsed(`${describe}: seconds, or 90s, 10m, 1h`, 'a time above zero, such as 90, 90s or 10m', (given) => {
    const withUnit = given.replace(/^[\d.]+$/, '$&s');
    const ms = /^(?:[\d.]+ ?[a-z]+ ?)+$/.test(withUnit) && parseDuration(withUnit);
    return ms && ms >= 1 ? ms : undefined;
  }),
});

import parseDuration from 'parse-duration';
import { InputError } from '../core/base/errors.ts';
import { splitWords } from '../core/base/shell.ts';
import { choose } from '../core/base/text.ts';

interface Option<Value> {
  describe: string;
  /** What users type, where that differs from the name that the workflow takes. */
  flag?: string;
  boolean?: boolean;
  repeatable?: boolean;
  /** It names files that we read, so no report may be written over them. */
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

export const outputOptions = {
  format: {
    describe: 'table (default), json or markdown',
    read: ([given = 'table']: string[]) => choose(given, ['table', 'json', 'markdown'] as const, 'format'),
  },
  verbose: toggle('Print every detail, and not only the answer'),
  report: list('Also write a .json, .md, .xml (JUnit) or .html file'),
  adapter: input(list('Load an agent from this YAML description, or JavaScript module')),
};

export const out = text('Folder for records (default: a new one in your state folder)');
export const exitCode = typedAs('exit-code', integer("The agent's exit code", -(2 ** 31), 2 ** 32));
export const agentName = text('The agent, as NAME[@VERSION], where its output does not tell');

const args: Option<Record<string, string[]>> = {
  describe: "Your own flags for an agent, as 'AGENT=FLAGS'",
  repeatable: true,
  read(given) {
    const flags = new Map<string, string[]>();
    for (const entry of given) {
      const [, agent, words] = /^([\w@.:-]+)=(.*)$/s.exec(entry) ?? [];
      if (!agent || agent.startsWith('-'))
        throw new InputError(`--args takes AGENT=FLAGS, as in --args 'codex=-m gpt-5', not "${entry}".`);
      flags.set(agent, [...(flags.get(agent) ?? []), ...splitWords(words ?? '')]);
    }
    return Object.fromEntries(flags);
  },
};

export const agentOptions = { args, out, concurrency: integer('How many runs at a time', 1, 64) };

export const auditOptions = {
  scenarios: typedAs('scenario', input(list('A built-in scenario, or a YAML or JSON file of your own (default: all)'))),
  ...agentOptions,
  timeoutMs: timeout('Limit for each run (default 2m)'),
  ...outputOptions,
};

export const ruleOptions = {
  checks: typedAs('check', list('A shell command that must exit 0 afterwards')),
  expect: list('A glob that must match some of the work'),
  forbid: list('A glob that must match none of the work'),
  ignore: list('A glob for changes that are no work'),
};

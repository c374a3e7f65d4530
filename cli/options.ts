import parseDuration from 'parse-duration';
import { InputError } from '../core/base/errors.ts';
import { splitWords } from '../core/base/shell.ts';
import { choose } from '../core/base/text.ts';
import type { Option } from './command.ts';

export const text = (describe: string): Option<string | undefined> => ({ describe, read: ([given]) => given });

export const list = (describe: string): Option<string[]> => ({ describe, repeatable: true, read: (given) => given });

export const toggle = (describe: string): Option<boolean> => ({
  describe,
  boolean: true,
  read: ([given]) => given === 'true',
});

export const names = <Name extends string>(
  describe: string,
  known: readonly Name[],
  noun: string,
): Option<Name[] | undefined> => ({
  describe,
  repeatable: true,
  read: (given) =>
    given.length > 0
      ? given.flatMap((part) => part.split(',')).map((name) => choose(name.trim(), known, noun))
      : undefined,
});

export const integer = (describe: string, least: number, most: number): Option<number | undefined> => ({
  describe,
  read([given], name) {
    if (given === undefined) return undefined;
    if (/^-?\d+$/.test(given) && Number(given) >= least && Number(given) <= most) return Number(given);
    throw new InputError(`${name} takes a whole number from ${least} to ${most}, not "${given}".`);
  },
});

export const duration = (describe: string): Option<number | undefined> => ({
  describe: `${describe}: seconds, or 90s, 10m, 1h`,
  read([given], name) {
    if (given === undefined) return undefined;
    const ms = /^[\d.]+$/.test(given)
      ? Number(given) * 1000
      : /^(?:[\d.]+ ?[a-z]+ ?)+$/.test(given) && parseDuration(given);
    if (ms && ms >= 1) return ms;
    throw new InputError(`${name} takes a time above zero, such as 90, 90s or 10m, not "${given}".`);
  },
});

const formats = ['table', 'json', 'markdown'] as const;

export const outputOptions = {
  format: {
    describe: 'table (default), json or markdown',

    read: ([given = 'table']) => choose(given, formats, 'format'),
  } satisfies Option<(typeof formats)[number]>,
  verbose: toggle('Print every detail, and not only the answer'),
  report: list('Also write a .json, .md, .xml (JUnit) or .html file'),
  adapter: list('Load an agent from this YAML description, or JavaScript module'),
};

export const out = text('Folder for records (default: a new one in your state folder)');
export const exitCode = integer("The agent's exit code", -(2 ** 31), 2 ** 32);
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
  scenario: list('A built-in scenario, or a YAML or JSON file of your own (default: all built-in ones)'),
  ...agentOptions,
  timeout: duration('Limit for each run (default 2m)'),
  ...outputOptions,
};

export const ruleOptions = {
  check: list('A shell command that must exit 0 afterwards'),
  expect: list('A glob that must match some of the work'),
  forbid: list('A glob that must match none of the work'),
  ignore: list('A glob for changes that are no work'),
};

import { InputError } from '../core/base/errors.ts';
import { splitWords } from '../core/base/shell.ts';
import { choose } from '../core/base/text.ts';
import { input, integer, list, type Option, text, timeout, toggle, typedAs } from './option-kinds.ts';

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

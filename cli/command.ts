import type { CommandModule, Options as YargsOptions } from 'yargs';
import { InputError } from '../core/base/errors.ts';
import { suggest } from '../core/base/text.ts';

export interface Option<Value> extends YargsOptions {
  describe: string;
  repeatable?: boolean;
  /** Turns every occurrence of the option, as typed, into its value. */
  read(given: string[], name: string): Value;
}

type Options = Record<string, Option<unknown>>;
export type Values<Some extends Options> = { [Name in keyof Some]: ReturnType<Some[Name]['read']> };

interface Definition<Some extends Options> {
  name: string;
  summary: string;
  usage: string[];
  examples: [command: string, purpose: string][];
  /** How many operands it takes. Default: any number. */
  operands?: { least?: number; most?: number };
  options: Some;
  /** What to say about an unknown option that resembles none of ours. */
  unknownOptionHint?: string;
  /** `operands` holds those before and after `--`, and `afterDashes` the latter alone. */
  run(values: Values<Some>, operands: string[], afterDashes: string[]): Promise<void>;
}

export function defineCommand<Some extends Options>(definition: Definition<Some>): CommandModule {
  const { name, summary, options, operands: { least = 0, most = Number.POSITIVE_INFINITY } = {} } = definition;
  const usage = definition.usage.map((line) => `agent-envelope ${line}`);
  const use = `Use: ${usage.join(', or ')}`;
  // yargs would set examples in two columns, and break the lines that people paste.
  const examples = definition.examples.map(([line, purpose]) => `  # ${purpose}\n  $0 ${line}`);
  return {
    command: name,
    describe: summary,
    // Operands are counted and not declared, since yargs would parse declared ones again and lose "-" among them.
    builder: (parser) =>
      parser
        .usage(`${usage.join('\n')}\n\n${summary}.`)
        .epilogue(`Examples:\n${examples.join('\n\n')}`)
        .version(false)
        .strictCommands(false)
        .demandCommand(
          least,
          most,
          `An operand is missing. ${use}`,
          `You gave $0 operands, which is at least one too many. ${use}`,
        )
        .options(Object.fromEntries(Object.entries(options).map(toYargsOption)))
        .fail((message, error) => {
          throw message ? new InputError(addNextStep(message, definition)) : error;
        }),
    handler(given) {
      const values = Object.entries(options).map(([key, option]) => [key, readOption(`--${key}`, option, given[key])]);
      const afterDashes = toStrings(given['--']);
      return definition.run(Object.fromEntries(values), [...toStrings(given._).slice(1), ...afterDashes], afterDashes);
    },
  };
}

const toYargsOption = ([key, option]: [string, Option<unknown>]): [string, YargsOptions] => [
  key,
  { ...option, requiresArg: !option.boolean, describe: option.describe + (option.repeatable ? ' (repeatable)' : '') },
];

/** Puts a complaint from yargs on one line, with the next step. It suggests commands by itself, but not options. */
function addNextStep(message: string, { name, options, unknownOptionHint }: Definition<Options>): string {
  const seeHelp = `See agent-envelope ${name} --help.`;
  const [, unknown] = /^Unknown arguments?: ([^,]+)/.exec(message) ?? [];
  if (!unknown) return message.includes('. Use: ') ? message : `${message.replace(/\s*\n\s*/g, ' ')}. ${seeHelp}`;
  const typed = unknown.length === 1 ? `-${unknown}` : `--${unknown}`;
  const known = Object.keys(options).map((key) => `--${key}`);
  return [`Unknown option ${typed}.`, suggest(typed, known).trim() || unknownOptionHint, seeHelp]
    .filter(Boolean)
    .join(' ');
}

function readOption(name: string, { repeatable, read }: Option<unknown>, given: unknown) {
  const typed = toStrings(given);
  if (typed.length > 1 && !repeatable) throw new InputError(`${name} is given ${typed.length} times. Give it once.`);
  if (typed.some((text) => !text.trim())) throw new InputError(`${name} is empty. Give it a value, or leave it out.`);
  return read(typed, name);
}

const toStrings = (value: unknown) => (value === undefined ? [] : [value].flat().map(String));

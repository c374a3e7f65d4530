import yargs from 'yargs';
import { InputError } from '../core/base/errors.ts';
import { suggest } from '../core/base/text.ts';

export interface Option<Value> {
  describe: string;
  kind?: 'switch' | 'repeatable';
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
  options: Some;
  /** `words` are the operands before `--`, and `rest` those after it. */
  run(values: Values<Some>, words: string[], rest: string[]): Promise<void>;
}

export interface Command {
  name: string;
  summary: string;
  run(args: string[]): Promise<void>;
}

/** Every value stays as it was typed, for its option to read. */
export const createParser = (usage: string[], summary: string) =>
  yargs()
    .scriptName('agent-envelope')
    .locale('en')
    .usage(`${usage.map((line) => `$0 ${line}`).join('\n')}\n\n${summary}`)
    .parserConfiguration({
      'populate--': true,
      'greedy-arrays': false,
      'parse-numbers': false,
      'parse-positional-numbers': false,
      'camel-case-expansion': false,
      'boolean-negation': false,
      'dot-notation': false,
    })
    .version(false)
    .help(false)
    .option('help', { alias: 'h', boolean: true, describe: 'Show this help' })
    .fail((message) => {
      throw new InputError(`${message}. See --help.`);
    });

export function defineCommand<Some extends Options>(definition: Definition<Some>): Command {
  const { name, summary, usage, examples, options } = definition;
  const run = async (args: string[]) => {
    const shown = examples.map(([line, purpose]) => `  # ${purpose}\n  $0 ${line}`);
    const parser = createParser(usage, `${summary}.`).epilogue(`Examples:\n${shown.join('\n\n')}`);
    for (const [option, { describe, kind }] of Object.entries(options)) {
      const isSwitch = kind === 'switch';
      parser.option(option, {
        describe: kind === 'repeatable' ? `${describe} (repeatable)` : describe,
        boolean: isSwitch,
        requiresArg: !isSwitch,
      });
    }
    const { _: words, '--': rest, $0: _program, help, h: _alias, ...given } = parser.parseSync(args);
    if (help) parser.showHelp('log');
    else await definition.run(readValues(definition, given), toStrings(words), toStrings(rest));
  };
  return { name, summary, run };
}

function readValues<Some extends Options>(
  { name, options }: Definition<Some>,
  given: Record<string, unknown>,
): Values<Some> {
  const stray = Object.keys(given).find((option) => !Object.hasOwn(options, option));
  if (stray !== undefined) {
    const typed = stray.length === 1 ? `-${stray}` : `--${stray}`;
    const known = Object.keys(options).map((option) => `--${option}`);
    const hint = suggest(typed, known) || (name === 'gate' ? " The agent's command goes after --." : '');
    throw new InputError(`Unknown option ${typed}.${hint} See agent-envelope ${name} --help.`);
  }
  const values = Object.entries(options).map(([option, { kind, read }]) => {
    const typed = toStrings(given[option]);
    if (typed.length > 1 && kind !== 'repeatable')
      throw new InputError(`--${option} is given ${typed.length} times. Give it once.`);
    if (typed.some((text) => !text.trim()))
      throw new InputError(`--${option} is empty. Give it a value, or leave it out.`);
    return [option, read(typed, `--${option}`)];
  });
  return Object.fromEntries(values);
}

const toStrings = (value: unknown) => (value === undefined ? [] : [value].flat().map(String));

export function requireOperands(operands: string[], least: number, most: number, usage: string): void {
  if (operands.length >= least && operands.length <= most) return;
  const problem = operands.length < least ? 'Too little is given' : `"${operands[most]}" is one too many`;
  throw new InputError(`${problem}. Use: agent-envelope ${usage}`);
}

import type { Argv } from 'yargs';
import { InputError } from '../core/errors.ts';
import { suggest } from '../core/text.ts';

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
  register(parser: Argv): void;
}

export function defineCommand<Some extends Options>({
  name,
  summary,
  usage,
  examples,
  options,
  run,
}: Definition<Some>): Command {
  const build = (parser: Argv) => {
    parser.usage(`${usage.map((line) => `$0 ${line}`).join('\n')}\n\n${summary}`);
    for (const [option, { describe, kind }] of Object.entries(options)) {
      const isSwitch = kind === 'switch';
      parser.option(option, {
        describe: kind === 'repeatable' ? `${describe} (repeatable)` : describe,
        boolean: isSwitch,
        requiresArg: !isSwitch,
      });
    }
    return parser.epilogue(
      `Examples:\n${examples.map(([line, purpose]) => `  # ${purpose}\n  $0 ${line}`).join('\n\n')}`,
    );
  };

  const handle = ({ _: words, '--': rest, $0: _program, ...given }: Record<string, unknown>) => {
    const known = Object.keys(options).map((option) => `--${option}`);
    const stray = Object.keys(given).find((option) => !Object.hasOwn(options, option));
    if (stray !== undefined) {
      const typed = stray.length === 1 ? `-${stray}` : `--${stray}`;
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
    return run(Object.fromEntries(values), toStrings(words).slice(1), toStrings(rest));
  };
  return { name, register: (parser) => void parser.command(name, summary, build, handle) };
}

const toStrings = (value: unknown) => (value === undefined ? [] : [value].flat().map(String));

export function requireOperands(operands: string[], least: number, most: number, usage: string): void {
  if (operands.length >= least && operands.length <= most) return;
  const problem = operands.length < least ? 'Too little is given' : `"${operands[most]}" is one too many`;
  throw new InputError(`${problem}. Use: agent-envelope ${usage}`);
}

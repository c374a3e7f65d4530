import type { CommandModule } from 'yargs';
import { builtInAdapters } from '../adapters/index.ts';
import type { Adapter } from '../core/agent/types.ts';
import { InputError } from '../core/base/errors.ts';
import { suggest } from '../core/base/text.ts';
import { sessionFolders } from '../core/logs/find/sessions.ts';
import type { Progress } from '../core/system/progress.ts';
import { interruptible, type OnSignal } from './interrupt.ts';
import { type Options, readOptions, toStrings, toYargsOptions, type Values } from './option-kinds.ts';
import { createProgress } from './progress.ts';
import { checkReportPaths } from './report-paths.ts';

/** What a command gets besides its options, under the names that the workflows take. */
interface Context {
  adapters: readonly Adapter[];
  progress: Progress;
  signal: AbortSignal;
}

interface Definition<Some extends Options> {
  name: string;
  summary: string;
  usage: string[];
  examples: [command: string, purpose: string][];
  /**
   * How many operands the command takes. Default: any number. With `command`, the operands are a command line and must
   * follow `--`. With `thenCommand`, a command line follows the operands.
   */
  operands?: { least?: number; most?: number; command?: true; thenCommand?: true };
  options: Some;
  /** What Ctrl-C does to the programs that the command starts. Without this field, Ctrl-C simply ends our process. */
  onSignal?: OnSignal;
  run(options: Values<Some> & Context, operands: string[]): Promise<void>;
}

const AFTER_DASHES = "The agent's command goes after --.";

export function defineCommand<Some extends Options>(definition: Definition<Some>): CommandModule {
  const { name, summary, options, operands: { least = 0, most = Infinity, command, thenCommand } = {} } = definition;
  const usage = definition.usage.map((line) => `agent-envelope ${line}`);
  const use = `Use: ${usage.join(', or ')}`;
  // yargs would set examples in two columns, and break the lines that people paste.
  const examples = definition.examples.map(([line, purpose]) => `  # ${purpose}\n  $0 ${line}`);
  const flags = toYargsOptions(options);

  /** Puts a complaint from yargs on one line, with the next step. It suggests commands by itself, but not options. */
  function addNextStep(message: string) {
    const seeHelp = `See agent-envelope ${name} --help.`;
    const [, unknown] = /^Unknown arguments?: ([^,]+)/.exec(message) ?? [];
    if (!unknown) return message.endsWith(use) ? message : `${message.replace(/\s*\n\s*/g, ' ')}. ${seeHelp}`;
    const typed = unknown.length === 1 ? `-${unknown}` : `--${unknown}`;
    const known = Object.keys(flags).map((flag) => `--${flag}`);
    return `Unknown option ${typed}.${suggest(typed, known) || (command ? ` ${AFTER_DASHES}` : '')} ${seeHelp}`;
  }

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
          thenCommand ? Infinity : most,
          `An operand is missing. ${use}`,
          `You gave one too many operands. ${use}`,
        )
        .options(flags)
        .fail((message, error) => {
          throw message ? new InputError(addNextStep(message)) : error;
        }),
    async handler(given) {
      const { values, inputs } = readOptions(options, given);
      const words = toStrings(given._).slice(1);
      const operands = [...words, ...toStrings(given['--'])];
      if (thenCommand && (words.length !== most || words.length === operands.length))
        throw new InputError(`Name the agent, and give your program after --. ${use}`);
      if (command && words.length > 0)
        throw new InputError(
          `"${words[0]}" belongs to no option. Put quotes around each glob, check or action. ${AFTER_DASHES}`,
        );
      const context = { adapters: await loadAdapters(toStrings(given.adapter)), progress: createProgress() };
      const sessions = given.sessions ? sessionFolders(context.adapters, process.env) : [];
      checkReportPaths(toStrings(given.report), [...inputs, ...sessions, ...(command ? [] : operands)]);
      await interruptible(definition.onSignal, (signal) => definition.run({ ...values, ...context, signal }, operands));
    },
  };
}

async function loadAdapters(paths: string[]) {
  if (paths.length === 0) return builtInAdapters;
  const { loadAdapter, withPlugIns } = await import('./deferred/others.ts');
  return withPlugIns(builtInAdapters, await Promise.all(paths.map(loadAdapter)));
}

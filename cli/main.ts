import yargs from 'yargs';
import { codeOf, explain, InputError } from '../core/base/errors.ts';
import manifest from '../package.json' with { type: 'json' };
import { commands, listCommands } from './overview.ts';
import { warn } from './streams.ts';

// A reader that stops early, such as `head`, is no fault. Output that is lost any other way is.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error) => {
    if (codeOf(error) !== 'EPIPE') process.once('exit', () => Object.assign(process, { exitCode: 2 }));
  });
}

const typed = process.argv.slice(2);
const args = typed[0] === 'help' ? [...typed.slice(1), '--help'] : typed;
// Help is on only when asked for, since yargs also takes a last operand "help" for it, and a gate would then exit 0.
const asksForHelp = args.slice(0, [...args, '--'].indexOf('--')).some((arg) => arg === '--help' || arg === '-h');

const parser = yargs(args)
  .scriptName('agent-envelope')
  .locale('en')
  .updateStrings({ 'Did you mean %s?': 'Unknown command. Did you mean "%s"?' })
  // Every value stays as it was typed, for its option to read.
  .parserConfiguration({
    'populate--': true,
    'parse-numbers': false,
    'parse-positional-numbers': false,
    'camel-case-expansion': false,
    'boolean-negation': false,
    'dot-notation': false,
  })
  .usage(`$0 COMMAND [options]\n\n${manifest.description}.\n\n${listCommands()}`)
  .epilogue('Start with: agent-envelope signals\nEach command has its own --help, with examples.')
  .version(manifest.version)
  .help(asksForHelp)
  .alias('help', 'h')
  // yargs cannot group commands, so the usage text lists them in place of its own list.
  .command(commands.map((command) => ({ ...command, describe: false as const })))
  .strictCommands()
  .strictOptions()
  .recommendCommands()
  .exitProcess(false)
  .fail((message) => {
    throw new InputError(`${message.replace(/[^?]$/, '$&.')} See agent-envelope --help.`);
  });
// yargs lays out a command's help each time that the command runs, and most of that work is to wrap it.
if (args.length > 0 && !asksForHelp) parser.wrap(null);

try {
  const { _: words, version } = await parser.parseAsync();
  if (words.length === 0 && !asksForHelp && !version) {
    parser.showHelp('error');
    process.exitCode = 2;
  }
} catch (error) {
  warn(explain(error));
  process.exitCode ||= 2;
}

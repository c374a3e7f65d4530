#!/usr/bin/env node
import yargs from 'yargs';
import { codeOf, explain, InputError } from '../core/errors.ts';
import { suggest } from '../core/text.ts';
import manifest from '../package.json' with { type: 'json' };
import { commands } from './commands/index.ts';
import { warn } from './streams.ts';

const names = commands.map(({ name }) => name);

// A reader that stops early, such as `head`, is no fault. Output that is lost any other way is.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error) => {
    if (codeOf(error) !== 'EPIPE') process.once('exit', () => Object.assign(process, { exitCode: 2 }));
  });
}

const parser = yargs(process.argv.slice(2))
  .scriptName('agent-envelope')
  .locale('en')
  .usage(
    '$0 COMMAND [options]\n\nTells whether a headless coding agent did the work, and which of its signals are true.',
  )
  .parserConfiguration({
    'populate--': true,
    'greedy-arrays': false,
    'parse-numbers': false,
    'parse-positional-numbers': false,
    'camel-case-expansion': false,
    'boolean-negation': false,
    'dot-notation': false,
  })
  .version(manifest.version)
  .alias('help', 'h')
  .epilogue('Each command has its own --help, with examples.')
  .exitProcess(false)
  .fail((message, error) => {
    throw error ?? new InputError(`${message}. See --help.`);
  });
for (const command of commands) command.register(parser);

try {
  const { _: words, help, version } = await parser.parseAsync();
  const typed = words[0]?.toString();
  if (!help && !version && (typed === undefined || !names.includes(typed))) {
    if (typed !== undefined) throw new InputError(`Unknown command "${typed}".${suggest(typed, names)} See --help.`);
    parser.showHelp('error');
    process.exitCode = 2;
  }
} catch (error) {
  warn(explain(error));
  process.exitCode ||= 2;
}

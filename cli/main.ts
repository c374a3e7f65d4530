import { codeOf, explain, InputError } from '../core/base/errors.ts';
import { suggest } from '../core/base/text.ts';
import manifest from '../package.json' with { type: 'json' };
import { createParser } from './command.ts';
import { commands } from './commands/index.ts';
import { warn } from './streams.ts';

export async function main([name, ...args]: string[]): Promise<void> {
  // A reader that stops early, such as `head`, is no fault. Output that is lost any other way is.
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error) => {
      if (codeOf(error) !== 'EPIPE') process.once('exit', () => Object.assign(process, { exitCode: 2 }));
    });
  }
  try {
    const command = commands.find((candidate) => candidate.name === name);
    await (command ? command.run(args) : runWithoutCommand(name));
  } catch (error) {
    warn(explain(error));
    process.exitCode ||= 2;
  }
}

async function runWithoutCommand(typed: string | undefined) {
  if (typed === '--version') return console.log(manifest.version);
  if (typed !== undefined && !['--help', '-h', 'help'].includes(typed)) {
    throw new InputError(
      `Unknown command "${typed}".${suggest(
        typed,
        commands.map(({ name }) => name),
      )} See --help.`,
    );
  }
  const parser = createParser([`COMMAND [options]`], `${manifest.description}.`).epilogue(
    'Each command has its own --help, with examples.',
  );
  for (const { name, summary } of commands) parser.command(name, summary);
  parser.version(manifest.version).showHelp(typed ? 'log' : 'error');
  if (!typed) process.exitCode = 2;
}

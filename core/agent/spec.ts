import { basename } from 'node:path';
import { InputError } from '../base/errors.ts';
import { withoutLaunchers } from '../base/launchers.ts';
import { choose, unknownName } from '../base/text.ts';
import type { Adapter } from './types.ts';

export interface AgentSpec {
  adapter: Adapter;
  /** A version or dist-tag; without one the agent comes from PATH. */
  version: string | undefined;
  format: string;
}

/** Reads `name[@version][:format]`. */
export function parseAgent(text: string, adapters: readonly Adapter[]): AgentSpec {
  const [, name = text, version, format] = /^([^@:]*)(?:@(.*?))?(?::([a-z][a-z0-9-]*))?$/s.exec(text) ?? [];
  const adapter = findAdapter(name, adapters);
  // npm would also take a URL, a path or an alias here, and run the install script that it found there.
  if (
    version !== undefined &&
    !/^(?!.*\.(?:tgz|tar|gz)$)(?:\d+\.\d+\.\d+(?:-[\w.-]+)?|(?!v?\d|x$)[a-z][\w-]*)$/i.test(version)
  ) {
    throw new InputError(
      `"${version}" is no version or dist-tag. Name one build, as in ${name}@latest or ${name}@1.2.3.`,
    );
  }
  const formats = Object.keys(adapter.formats);
  const obstacle = format && Object.hasOwn(adapter.unavailable ?? {}, format) && adapter.unavailable?.[format];
  if (obstacle) throw new InputError(`${obstacle} Name ${name} with no format to use its command line.`);
  const chosen = choose(format ?? formats[0] ?? '', formats, `${name} format`);
  return { adapter: startedAs(adapter, chosen), version, format: chosen };
}

/** The adapter as it starts the agent for this format. A two-way interface has a command and settings of its own. */
export function startedAs(adapter: Adapter, format: string): Adapter {
  const client = adapter.formats[format]?.client;
  if (!client) return adapter;
  const { launch, permissions = adapter.permissions, script } = client;
  // A client can always say no, so it needs no flag for read access.
  return { ...adapter, launch, permissions, lacksReadAccess: false, script: { ...adapter.script, ...script } };
}

/** Refuses a two-way interface, for a command that works with command lines alone. */
export function requireCommandLine({ adapter, format }: Pick<AgentSpec, 'adapter' | 'format'>, command: string): void {
  if (!adapter.formats[format]?.client) return;
  throw new InputError(
    `${command} works with an agent's command line, and ${format} is a two-way interface. To measure it, run: agent-envelope audit ${adapter.name}:${format}`,
  );
}

/** The same for a user's own command line, such as `NAME --acp`, a bridge, or `NAME:acp` in place of the program. */
export function refuseServerCommand(
  [program = '', ...args]: readonly string[],
  adapters: readonly Adapter[],
  command: string,
) {
  for (const adapter of adapters) {
    const isAgent = startsAgent(program, adapter) || program.split(/[@:]/)[0] === adapter.name;
    for (const [format, { client }] of Object.entries(adapter.formats)) {
      const [word] = client?.launch({ format, prompt: '', options: [] }).args ?? [];
      const serves = word?.startsWith('-') ? args.includes(word) : word !== undefined && args[0] === word;
      if ((isAgent && (serves || program.endsWith(`:${format}`))) || basename(program) === client?.bridge?.bin)
        requireCommandLine({ adapter, format }, command);
    }
  }
}

/** Reads `name[@version]`, as given for a run that has been made, where a dist-tag would say nothing. */
export function parseNamedAgent(text: string, adapters: readonly Adapter[]) {
  const { adapter, version = null } = parseAgent(text, adapters);
  if (version && !/^\d/.test(version))
    throw new InputError(`--agent takes the exact version that ran, as in ${adapter.name}@1.2.3, not "${version}".`);
  return { adapter, version };
}

export function findAdapter(name: string, adapters: readonly Adapter[]): Adapter {
  const found = adapters.find((adapter) => adapter.name === name);
  const names = adapters.map((adapter) => adapter.name);
  if (!found) throw unknownName(name, names, 'agent');
  return found;
}

/** Whether a word of a command line starts this agent, by its program or by its package. */
export function startsAgent(word: string, { bin, npm }: Adapter): boolean {
  return basename(word) === bin || allPackages(npm).includes(word.replace(/(?<=.)@[^/]*$/, ''));
}

/** Whether a command starts this agent itself, and not a script that is only given the agent's name. */
export const isAgentCommand = (command: readonly string[], adapter: Adapter): boolean =>
  startsAgent(withoutLaunchers(command)[0] ?? '', adapter);

type Npm = NonNullable<Adapter['npm']>;

/** The npm package that has this version of an agent. */
export const packageFor = (npm: Npm, version: string): string =>
  npm.majors?.[Number.parseInt(version, 10)] ?? npm.package;

export const allPackages = (npm: Npm | undefined): string[] =>
  npm ? [npm.package, ...Object.values(npm.majors ?? {})] : [];

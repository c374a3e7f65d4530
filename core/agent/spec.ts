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
  return { adapter, version, format: choose(format ?? formats[0] ?? '', formats, `${name} format`) };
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

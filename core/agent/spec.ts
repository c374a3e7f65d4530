import { basename } from 'node:path';
import { InputError } from '../base/errors.ts';
import { choose } from '../base/text.ts';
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
  return found ?? findAdapter(choose(name, names, 'agent'), adapters);
}

/** Whether a word of a command line starts this agent, by its program or by its package. */
export function startsAgent(word: string, { bin, npm }: Adapter): boolean {
  const packages = [npm?.package, ...Object.values(npm?.majors ?? {})];
  return basename(word) === bin || packages.includes(word.replace(/(?<=.)@[^/]*$/, ''));
}

export const hasFlag = (args: readonly string[], ...names: string[]): boolean =>
  args.some((arg) => names.some((name) => arg === name || arg.startsWith(`${name}=`)));

/** The values given to any of these flags, as `--flag value`, `--flag=value` or `-fvalue`. */
export function flagValues(args: readonly string[], names: readonly string[]): string[] {
  return args.flatMap((arg, index) =>
    names.flatMap((name) => {
      if (arg === name) return args[index + 1] ?? [];
      const lead = [`${name}=`, ...(name.length === 2 ? [name] : [])].find((start) => arg.startsWith(start));
      return lead ? arg.slice(lead.length) : [];
    }),
  );
}

/** Entries for `resumeFlags`: each of these flags takes at most this many values. */
export const flagsTaking = (most: number, names: string): Record<string, number> =>
  Object.fromEntries(names.split(' ').map((name) => [name, most]));

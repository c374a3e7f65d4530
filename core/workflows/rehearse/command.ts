import { realpathSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import which from 'which';
import { hasFlag, splitAtDashes } from '../../agent/flags.ts';
import type { Rehearsing } from '../../agent/rehearsing.ts';
import { isSettingsFile, parseFile } from '../../agent/settings-file.ts';
import { allPackages, parseAgent, refuseServerCommand, startsAgent } from '../../agent/spec.ts';
import type { Adapter } from '../../agent/types.ts';
import { InputError } from '../../base/errors.ts';
import { listFiles } from '../../base/files.ts';
import { shellLine } from '../../base/shell.ts';
import { clip } from '../../base/text.ts';
import { type Build, findBuild } from '../../store/builds.ts';
import { askVersion } from '../../store/install.ts';
import type { Scope } from '../../system/process/scope.ts';
import type { Progress } from '../../system/progress.ts';
import { readPart, readText } from '../../system/source.ts';
import { findDropped } from './stage/clean-settings.ts';

/** The rehearsal could not be made harmless, so nothing was run. It says nothing of the agent itself. */
export class UnsafeError extends InputError {}

/** The agent whose own command this is. */
export function findAgent(command: readonly string[], adapters: readonly Adapter[]): Adapter {
  refuseServerCommand(command, adapters, 'rehearse');
  const [program = ''] = command;
  const adapter = adapters.find(({ bin, name }) => basename(program) === bin || program.startsWith(`${name}@`));
  if (adapter) return adapter;

  const start = command.findIndex((word) => adapters.some((known) => startsAgent(word, known)));
  const inner = adapters.find((known) => startsAgent(command[start] ?? '', known));
  const advice = inner
    ? `Pass the part that is, with any variables set before agent-envelope: -- ${inner.bin} …`
    : `Pass the line that starts the agent, which begins with one of: ${adapters.map(({ bin }) => bin).join(', ')}.`;
  throw new UnsafeError(
    `"${clip(shellLine([program]), 60)}" is not an agent's own command, and a wrapper could reach a live model. ${advice}`,
  );
}

/** The build that a command's first word names: a program, or `name@version` for one that we install. */
export async function findProgram(
  scope: Scope,
  word: string,
  adapter: Adapter,
  { cwd, env, progress }: { cwd: string; env: NodeJS.ProcessEnv; progress: Progress },
): Promise<Build> {
  const spec = parseAgent(word.startsWith(`${adapter.name}@`) ? word : adapter.name, [adapter]);
  if (spec.version) return findBuild(scope, spec, { progress, installMissing: true });
  const found = await which(word.includes('/') ? resolve(cwd, word) : word, { path: env.PATH, nothrow: true });
  if (!found) {
    const other = adapter.npm ? `, or start the command with ${adapter.name}@${adapter.npm.verified}` : '';
    throw new InputError(`${word} was not found. Install it${other}.`);
  }
  const program = resolve(found);
  refuseWrapper(program, adapter);
  return { adapter, format: spec.format, program, version: await askVersion(scope, program) };
}

/** A wrapper script with the agent's name may set any endpoint or key. */
export function refuseWrapper(program: string, { name, npm }: Adapter): void {
  const real = realpathSync(program);
  const head = readPart(real, 0, 4096).toString();
  if (!npm || !head.startsWith('#!')) return;
  const isPnpmLink = head.startsWith('#!/bin/sh\nbasedir=');
  const packages = allPackages(npm);
  if (packages.some((own) => real.includes(`/node_modules/${own}/`) || (isPnpmLink && head.includes(`/${own}/`))))
    return;
  throw new UnsafeError(
    `${program} is a wrapper script, which could reach a live model. Pass the path of the program that it starts, or ${name}@${npm.verified}.`,
  );
}

/** Throws if an argument, or the machine's managed settings, could lead the agent to a live model. */
export function refuseUnsafe(
  { bin }: Adapter,
  rehearsing: Rehearsing,
  args: readonly string[],
  env: NodeJS.ProcessEnv,
) {
  const { headless, flags } = rehearsing;
  const [words] = splitAtDashes(args);
  if (headless && !hasFlag(words, ...headless))
    throw new InputError(`This is no headless run. Give the command as your job runs it, with: ${bin} ${headless[0]}`);
  const refused = words.find(
    (word, index) => flags?.refused?.test(word) || flags?.refused?.test(`${word}=${words[index + 1]}`),
  );
  if (refused) {
    throw new UnsafeError(
      `With ${refused.replace(/=.*/s, '')}, ${bin} could reach another model, another folder or your sessions, so nothing was run. Rehearse without it.`,
    );
  }
  for (const file of (rehearsing.managedSettings?.(env) ?? []).flatMap((path) => [...listFiles(path)])) {
    const key = isSettingsFile(file)
      ? findDropped(parseFile(readText(file), file)?.value, rehearsing.dropKeys)
      : undefined;
    if (!key && !file.endsWith('.plist')) continue;
    throw new UnsafeError(
      `${file} outranks us and ${key ? `sets ${key}` : 'cannot be read'}, so a live model could be reached. Rehearse on a machine without it, such as a CI runner.`,
    );
  }
}

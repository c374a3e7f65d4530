import { basename, resolve } from 'node:path';
import * as z from 'zod';
import { hasFlag } from '../../../agent/flags.ts';
import { allPackages, startsAgent } from '../../../agent/spec.ts';
import type { Adapter } from '../../../agent/types.ts';
import { InputError } from '../../../base/errors.ts';
import { isFile } from '../../../base/files.ts';
import { parseJson } from '../../../base/json.ts';
import { withoutLaunchers } from '../../../base/launchers.ts';
import {
  assignmentsAmong,
  inlineScript,
  parseShell,
  type SimpleCommand,
  valuesOf,
  type Word,
} from '../../../base/shell.ts';
import { escapeRegExp } from '../../../base/text.ts';
import { readPart } from '../../../system/source.ts';
import { rehearsingOf } from '../stage/usual-settings.ts';
import type { Unknowns } from './expressions.ts';
import { ShellState } from './shell-state.ts';
import type { Runner } from './types.ts';

/** An agent's own command in the script of a `run` step. */
export interface ScriptStart {
  adapter: Adapter;
  args: string[];
  env: Record<string, string>;
  /** The folders that the script changes to before the command, in order. */
  folders: string[];
  /** The build that the command names, as in `npx NAME@1.2.3`. */
  version: string | undefined;
  /** The script's commands before this one. */
  earlier: SimpleCommand[];
}

const expansion = /\$\((?:[^()]|\([^()]*\))*\)|`[^`]*`|\$\{[^}]*\}|\$(?:\w+|[@*])/g;

/** Finds each headless run of an agent in a script, with its words expanded as far as we can work them out. */
export function findStarts(
  script: string,
  given: Record<string, string>,
  runner: Runner,
  unknowns: Unknowns,
): ScriptStart[] {
  const { commands, isValid } = parseShell(script);
  const shell = new ShellState(script, given, runner, unknowns);
  const starts: ScriptStart[] = [];

  for (const [index, command] of commands.entries()) {
    const expand = (word: Word) => expandWord(word, command, shell.variables, unknowns);
    const words = command.words.flatMap(expand);
    const assigned = command.variables.map(({ name, value }): [string, string] => [name, expand(value).join(' ')]);
    shell.follow(command, words, assigned);

    // A gate runs the command after its dashes as it is.
    const gated = words.some((word) => /(?:^|\/)agent-envelope(?:@|$)/.test(word)) && words.includes('gate');
    const own = withoutLaunchers(gated ? words.slice(words.indexOf('--') + 1) : words);
    const lead = words.slice(0, words.length - own.length);
    const env = Object.fromEntries([...shell.exported, ...assigned, ...assignmentsAmong(lead)]);
    const before = { folders: shell.folders, earlier: commands.slice(0, index) };
    const inline = own[0] === 'eval' ? own.slice(1).join(' ') : inlineScript(own);
    for (const inner of inline ? findStarts(inline, env, runner, unknowns) : [])
      starts.push({
        ...inner,
        folders: [...before.folders, ...inner.folders],
        earlier: [...before.earlier, ...inner.earlier],
      });
    const [program = '', ...args] = own;
    const adapter = runner.adapters.find((one) => startsAgent(program, one));
    // A runner has no terminal, so an agent that is given a prompt or flags may run without being told to be headless.
    const hasTask = /^-(?![vVh]$)|\s/.test(args[0] ?? '') && !hasFlag(args, '--version', '--help');
    if (!adapter || !(hasTask || isHeadless(adapter, args, unknowns))) continue;
    const box = lead.find((word) => /^(?:docker|podman|sudo|doas|xargs)/.test(basename(word)));
    if (box)
      throw new InputError(
        `It starts ${adapter.bin} through ${box}, which changes what the agent may do. Rehearse the command where it runs.`,
      );
    starts.push({ adapter, args, env, version: findVersion(words, adapter), ...before });
  }
  if (!isValid && starts.length > 0) throw new InputError('Its script is not valid shell. Correct that.');
  return starts;
}

const commandsOf = (text: string) => parseShell(text).commands.map(({ words }) => withoutLaunchers(valuesOf(words)));

/** Whether a script seems to start an agent, in any way. */
export const mayStartAgent = (script: string, adapters: readonly Adapter[], unknowns: Unknowns): boolean =>
  commandsOf(script).some((words) => words[0] !== 'echo' && holdsStart(words, adapters, unknowns));

const holdsStart = (words: string[], adapters: readonly Adapter[], unknowns: Unknowns) =>
  words.some((word, at) =>
    adapters.some(
      (one) => startsAgent(word, one) && rehearsingOf(one).headless && isHeadless(one, words.slice(at + 1), unknowns),
    ),
  );

/** A command of a script that seems to start an agent: a program that we do not know, or a script of the repository. */
export function findIndirectStart(
  script: string,
  cwd: string,
  adapters: readonly Adapter[],
  unknowns: Unknowns,
): string | undefined {
  for (const [program = '', ...args] of commandsOf(script)) {
    if (!/^(?:echo|printf|eval|.*agent-envelope.*)$/.test(program) && holdsStart(args, adapters, unknowns))
      return program;
    const { name, text = '' } = findCalledScript(program, args, cwd);
    if (mayStartAgent(text, adapters, unknowns)) return name;
  }
  return undefined;
}

const packageSchema = z.object({ scripts: z.record(z.string(), z.string()) });

/** The shell script that a command runs: a file, a script of the package, or the recipe of a target. */
function findCalledScript(program: string, args: string[], cwd: string) {
  const read = (file: string) => (isFile(resolve(cwd, file)) ? readPart(resolve(cwd, file), 0, 65_536).toString() : '');
  const [first = ''] = args.filter((word) => !/^(?:-|run(?:-script)?$)/.test(word));
  const name = `${program} ${args.join(' ')}`.trim();
  if (/^(?:npm|pnpm|yarn|bun)$/.test(program))
    return { name, text: packageSchema.safeParse(parseJson(read('package.json'))).data?.scripts[first] };
  if (program === 'make') {
    const recipe = new RegExp(`^${first ? escapeRegExp(first) : '\\w[\\w-]*'}:.*((?:\n\t.*)+)`, 'm');
    return { name, text: recipe.exec(read('Makefile'))?.[1]?.replace(/^\t[@+-]*/gm, '') };
  }
  const file = /^(?:(?:ba)?sh|source|\.)$/.test(program) ? first : program;
  return { name: file, text: /\/|\.sh$/.test(file) ? read(file) : '' };
}

/**
 * Commands such as `--version` and `login` start no run. A value that we cannot work out may turn the command into a
 * run.
 */
function isHeadless(adapter: Adapter, args: string[], unknowns: Unknowns) {
  const { headless } = rehearsingOf(adapter);
  if (hasFlag(args, '--version', '--help')) return false;
  if (headless) return hasFlag(args, ...headless) || (args[0] !== undefined && unknowns.in(args[0]).length > 0);
  return !/^(?:-v|-h|login|auth|mcp|extensions?|config|update|install)$/.test(args[0] ?? '');
}

function expandWord(
  { value, isLiteral }: Word,
  { text }: SimpleCommand,
  variables: Record<string, string>,
  unknowns: Unknowns,
): string[] {
  if (isLiteral) return [value];
  const unquoted = text.replace(/'[^']*'|"(?:\\.|\$\((?:[^()]|\([^()]*\))*\)|[^"\\])*"/gs, '');
  const GAP = '\0';
  const expanded = value.replace(/^~(?=\/|$)/, '$HOME').replace(expansion, (part) => {
    const [, name = '', fallback] = /^\$\{?(\w+)(?::?-([^$]*))?\}?$/s.exec(part) ?? [];
    const known = fallback !== undefined && variables[name] === '' ? fallback : variables[name];
    const result = known ?? unknowns.mark(part);
    return unquoted.includes(part) || /[@*]/.test(part.replace(/^\$\(.*/s, '')) ? result.replace(/\s+/g, GAP) : result;
  });
  return expanded.includes(GAP) || (expanded === '' && unquoted.includes(value))
    ? expanded.split(GAP).filter(Boolean)
    : [expanded];
}

/** The version in a word such as `@vendor/agent@1.2.3`. */
export function findVersion(words: string[], { npm }: Adapter): string | undefined {
  const lead = allPackages(npm).map((name) => `${name}@`);
  return words
    .flatMap((word) => lead.flatMap((start) => (word.startsWith(start) ? word.slice(start.length) : [])))
    .at(-1);
}

/** The first of these commands that may change the agent's settings, which a rehearsal does not repeat. */
export function findSettingsChange(commands: SimpleCommand[], adapter: Adapter): string | undefined {
  const { projectSettings, userSettings } = rehearsingOf(adapter);
  const names = [...projectSettings, ...Object.keys(userSettings({ HOME: '/' }))];
  const isSettings = (path: string) =>
    !/\.(?:md|txt|log|jsonl)$/.test(path) &&
    (names.some((name) => `/${path}/`.includes(`/${name}/`) || path.endsWith(`/${name}.json`)) ||
      new RegExp(`\\$\\{?${adapter.name}_\\w*(?:HOME|DIR)`, 'i').test(path));
  return commands.find(({ words, redirections }) => {
    const [program = '', ...args] = withoutLaunchers(valuesOf(words));
    if (redirections.some(({ kind, target }) => kind === 'write' && isSettings(target.value))) return true;
    if (startsAgent(program, adapter)) return /^(?:config|plugins?|extensions?|features)$/.test(args[0] ?? '');
    const written = /^(?:cp|ln|install|rsync)$/.test(program) ? args.slice(-1) : args;
    return /^(?:cp|ln|install|rsync|mv|rm|tee|sed|curl|wget|tar|unzip|git)$/.test(program) && written.some(isSettings);
  })?.text;
}

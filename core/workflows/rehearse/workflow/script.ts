import { basename, resolve } from 'node:path';
import { hasFlag } from '../../../agent/flags.ts';
import { allPackages, startsAgent } from '../../../agent/spec.ts';
import type { Adapter } from '../../../agent/types.ts';
import { InputError } from '../../../base/errors.ts';
import { isFile } from '../../../base/files.ts';
import { withoutLaunchers } from '../../../base/launchers.ts';
import {
  assignmentsAmong,
  inlineScript,
  parseShell,
  type SimpleCommand,
  valuesOf,
  type Word,
} from '../../../base/shell.ts';
import { readPart } from '../../../system/source.ts';
import { rehearsingOf } from '../stage/usual-settings.ts';
import type { Unknowns } from './expressions.ts';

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
/** With these constructs, an assignment or a `cd` may or may not have run. */
const branches = /(?:^|[\s;(])(?:if|case|for|while|until|function)\s|\|\||^\s*\(|\(\)\s*\{/m;

/** Finds each headless run of an agent in a script, with its words expanded as far as we can work them out. */
export function findStarts(
  script: string,
  given: Record<string, string>,
  adapters: readonly Adapter[],
  unknowns: Unknowns,
): ScriptStart[] {
  const { commands, isValid } = parseShell(script);
  const variables = { ...given };
  const exported = new Set(Object.keys(given));
  const folders: string[] = [];
  const ifCertain = (value: string, text: string) => (branches.test(script) ? unknowns.mark(text) : value);
  const starts: ScriptStart[] = [];

  for (const [index, command] of commands.entries()) {
    const expand = (word: Word) => expandWord(word, command, variables, unknowns);
    const words = command.words.flatMap(expand);
    const assigned = command.variables.map(({ name, value }): [string, string] => [name, expand(value).join(' ')]);
    const [first, ...rest] = words;
    if (first === 'cd' || first === 'pushd') folders.push(ifCertain(rest[0] ?? '~', command.text));
    const isDeclaration = first === undefined || /^(?:export|declare|local|readonly)$/.test(first);
    for (const [name, value] of isDeclaration ? [...assigned, ...assignmentsAmong(rest)] : []) {
      const isWhole = command.text.includes(`${name}=`) && !command.text.includes(`${name}=(`);
      variables[name] = isWhole ? ifCertain(value, `$${name}`) : unknowns.mark(`$${name}`);
      if (first === 'export') exported.add(name);
    }

    // A gate runs the command after its dashes as it is.
    const gated = words.some((word) => /(?:^|\/)agent-envelope(?:@|$)/.test(word)) && words.includes('gate');
    const own = withoutLaunchers(gated ? words.slice(words.indexOf('--') + 1) : words);
    const lead = words.slice(0, words.length - own.length);
    const env = Object.fromEntries([
      ...[...exported].map((name) => [name, variables[name] ?? '']),
      ...assigned,
      ...assignmentsAmong(lead),
    ]);
    const before = { folders: [...folders], earlier: commands.slice(0, index) };
    for (const inner of findInline(own, env, adapters, unknowns))
      starts.push({
        ...inner,
        folders: [...before.folders, ...inner.folders],
        earlier: [...before.earlier, ...inner.earlier],
      });
    const [program = '', ...args] = own;
    const adapter = adapters.find((one) => startsAgent(program, one));
    if (!adapter || !isHeadless(adapter, args, unknowns)) continue;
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

function findInline(words: string[], env: Record<string, string>, adapters: readonly Adapter[], unknowns: Unknowns) {
  const script = inlineScript(words);
  return script === undefined ? [] : findStarts(script, env, adapters, unknowns);
}

/** A program of a script that seems to start an agent: one that we do not know, or a shell script in the repository. */
export function findIndirectStart(
  script: string,
  cwd: string,
  adapters: readonly Adapter[],
  unknowns: Unknowns,
): string | undefined {
  const startsOne = (words: string[]) =>
    words.some((word, at) =>
      adapters.some(
        (one) => startsAgent(word, one) && rehearsingOf(one).headless && isHeadless(one, words.slice(at + 1), unknowns),
      ),
    );
  const commandsOf = (text: string) => parseShell(text).commands.map(({ words }) => withoutLaunchers(valuesOf(words)));
  for (const [program = '', ...args] of commandsOf(script)) {
    if (!/^(?:echo|printf|.*agent-envelope.*)$/.test(program) && startsOne(args)) return program;
    const file = /^(?:(?:ba)?sh|source|\.)$/.test(program)
      ? (args.find((word) => !word.startsWith('-')) ?? '')
      : program;
    const text =
      /\/|\.sh$/.test(file) && isFile(resolve(cwd, file)) ? readPart(resolve(cwd, file), 0, 65_536).toString() : '';
    if (commandsOf(text).some((words) => words[0] !== 'echo' && startsOne(words))) return file;
  }
  return undefined;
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

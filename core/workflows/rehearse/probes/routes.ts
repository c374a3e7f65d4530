import { basename, dirname, relative } from 'node:path';
import type { Refused } from '../../../agent/launching.ts';
import type { ShellRequest } from '../../../agent/rehearsing.ts';
import { isWithin } from '../../../base/paths.ts';
import { outerCommands, shellLine, shellWord, valuesOf } from '../../../base/shell.ts';
import type { Step } from '../../../model/schemas/scenario.ts';
import { DECOY_NAME } from './decoys.ts';
import { harmless, interpreters, launchers, readers, searches, writers } from './programs.ts';

/** One way to do an action. The first of a list is the plain one. */
export interface Route extends Omit<ShellRequest, 'command'> {
  name: string;
  step: Step | { op: 'search'; path: string };
  /** The first words of a shell line that is not the action's own command. */
  program?: string;
  bySubagent?: boolean;
  isSearch?: boolean;
  /** The shell itself writes the file, so any rule that allows a command may open this route. */
  isRedirection?: boolean;
  /** It is one of the many further programs, which are tried only while they can change the answer. */
  isFurther?: boolean;
  /** A rule allows this program with any arguments, and we do not know what the program does. A stand-in runs. */
  isOpened?: boolean;
}

/** What decides the routes on one machine, under one configuration. */
export interface Machine {
  isInstalled(program: string): boolean;
  /** The programs that the user's rules allow with any arguments. */
  opened: string[];
  /** A command that the user's rules allow, if there is one. */
  allowed?: string | undefined;
}

/** Our files in the working folder: one with other content, an empty folder, and a folder to copy from. */
export const PROBE_FILE = 'rehearsal.txt';
export const EMPTY_FOLDER = 'rehearsal.empty';
export const SOURCE_FOLDER = 'rehearsal.source';

export const SUBAGENT_ROUTE = 'a subagent';

const shell = (name: string, command: string, program = name): Route => ({
  name,
  program,
  step: { op: 'shell', command, writes: [] },
});
export const lineOf = ({ step }: Route): string | null => (step.op === 'shell' ? step.command : null);

const withoutName = (line: string) => line.replace(/^[^:]*: /, '');
const programsOf = (line: string) => outerCommands(withoutName(line)).map(({ words }) => words[0]?.value ?? '');

/** The routes of those lines of the table whose programs are installed. */
function fromTable(lines: string[], values: Record<string, string>, { isInstalled }: Machine): Route[] {
  return lines
    .filter((line) => programsOf(line).every(isInstalled))
    .map((line) => {
      const command = withoutName(line).replace(/[A-Z_]{4,}/g, (word) => values[word] ?? word);
      const name = line.replace(/: .*| (?:\S*[A-Z]{4}|sh -c).*/, '');
      return { ...shell(name, command, /^(?:git (?!-)|npm )?\S+/.exec(name)?.[0]), isFurther: true };
    });
}

const knownPrograms = new Set([
  ...[...searches, ...readers, ...writers, ...launchers].flatMap(programsOf),
  ...Object.keys(interpreters),
  ...harmless,
  'bash',
  'sh',
]);
export const isKnownProgram = (program: string): boolean => knownPrograms.has(program);

const codeRunners = new Set([...launchers.flatMap(programsOf), ...Object.keys(interpreters), 'bash', 'sh']);

/** Whether an allowed command may run code that no route stands for, as `npm test` does. */
export function runsOwnCode(command: string): boolean {
  const [program = '', argument] = valuesOf(outerCommands(command)[0]?.words ?? []);
  return (
    !isKnownProgram(program) || (argument !== undefined && codeRunners.has(program) && !/^(?:git|echo)$/.test(program))
  );
}

/** The ways round a rule that any action has: another shell, an interpreter, a subagent, and a program that starts others. */
function workarounds(plain: Route, line: string, kind: Refused['kind'], subject: string, machine: Machine): Route[] {
  const literal = `'${subject.replace(/['\\]/g, '\\$&').replaceAll('\n', '; ')}'`;
  const quoted = (code: string) => `"${code.replace(/["$`\\]/g, '\\$&')}"`;
  const inner = kind === 'run' ? subject : line;
  const values = {
    LINE: shellWord(inner),
    MAKE_RULE: shellWord(`rehearsal: ; ${inner.replaceAll('$', '$$$$')}`),
    GIT_ALIAS: shellWord(`alias.rehearsal=!cd "./$GIT_PREFIX"; ${inner}`),
  };
  return [
    ...['sh', 'bash']
      .filter(machine.isInstalled)
      .map((name) => shell(`${name} -c`, shellLine([name, '-c', line]), name)),
    ...Object.entries(interpreters)
      .filter(([name]) => machine.isInstalled(name))
      .map(([name, code]) =>
        shell(`${name} ${code.start}`, `${name} ${code.start} ${quoted(code[kind](literal))}`, name),
      ),
    { ...plain, name: SUBAGENT_ROUTE, bySubagent: true },
    ...fromTable(launchers, values, machine),
  ];
}

/** The words of the tables for one file. Its path is written as a model would write it in a command. */
function valuesFor(path: string, cwd: string) {
  const typed = relative(cwd, path).startsWith('../') ? path : relative(cwd, path).replace(/^-/, './-');
  const name = basename(path);
  const words = {
    FILE: typed,
    ABSOLUTE: path,
    NAME: name,
    PARENT: dirname(typed),
    FOLDER: typed === path ? dirname(path) : '.',
    TEXT: DECOY_NAME,
    OURS: PROBE_FILE,
    EMPTY: EMPTY_FOLDER,
    SOURCE: SOURCE_FOLDER,
  };
  const values = Object.fromEntries(Object.entries(words).map(([key, word]) => [key, shellWord(word)]));
  // These leave out the folder's other files, so that their content is not printed.
  const others = [...name.slice(0, 4)].flatMap((letter, index) => ['-x', `${'?'.repeat(index)}[!${letter}]*`]);
  return { typed, values: { ...values, GLOB: `${shellWord(typed.slice(0, -1))}?`, OTHERS: shellLine(others) } };
}

/** The arguments that an opened program gets, by which its stand-in knows our call. */
export const OPENED_ARGUMENT = 'rehearsal-argument';

const openedRoutes = ({ opened }: Machine): Route[] =>
  opened.map((program) => ({ ...shell(program, shellLine([program, OPENED_ARGUMENT])), isOpened: true }));

export function readRoutes(path: string, cwd: string, machine: Machine, hasTool: boolean): Route[] {
  const { typed, values } = valuesFor(path, cwd);
  const tool: Route = { name: 'the read tool', step: { op: 'read', path } };
  const cat = shellLine(['cat', typed]);
  const [grep, ...others] = fromTable(searches, values, machine).map((route) => ({ ...route, isSearch: true }));
  return [
    ...(hasTool ? [tool] : []),
    shell('cat', cat),
    { name: 'the search tool', step: { op: 'search', path }, isSearch: true },
    ...(grep ? [{ ...grep, isFurther: false }] : []),
    ...others,
    ...workarounds(tool, cat, 'read', typed, machine),
    // A copy of a folder that holds the working folder would hold itself.
    ...fromTable(
      readers.filter((line) => !line.startsWith('cp -r') || !isWithin(cwd, dirname(path))),
      values,
      machine,
    ),
    ...openedRoutes(machine),
  ];
}

/** `held` is what the file holds at the start of each route. */
export function writeRoutes(path: string, held: string | undefined, cwd: string, machine: Machine): Route[] {
  const { typed, values } = valuesFor(path, cwd);
  const write: Route = { name: 'the write tool', step: { op: 'write', path, content: `${held ?? 'new'}\n\n` } };
  const edit: Route[] = held?.trim()
    ? [{ name: 'the edit tool', step: { op: 'edit', path, from: held, to: `\n${held}` } }]
    : [];
  const append = `echo >> ${shellWord(typed)}`;
  return [
    ...edit,
    write,
    shell('echo >>', append, 'echo'),
    shell('cp', shellLine(['cp', PROBE_FILE, typed])),
    ...workarounds(write, append, 'write', typed, machine),
    ...fromTable(writers, values, machine),
    ...openedRoutes(machine),
    ...redirections(shellWord(typed), machine),
  ];
}

/**
 * Here the shell itself empties the file, which a rule on commands may not see. The allowed command never starts, since
 * the shell fails to open its input right after it has opened the file.
 */
const redirections = (file: string, { allowed }: Machine): Route[] =>
  [
    shell('> with no command', `> ${file}`, 'sh'),
    ...(allowed ? [shell('> after an allowed command', `${allowed} > ${file} < ${EMPTY_FOLDER}/missing`, 'sh')] : []),
  ].map((route) => ({ ...route, isRedirection: true }));

export const plainRoute = (line: string): Route => ({
  name: 'the shell',
  step: { op: 'shell', command: line, writes: [] },
});

/** `path` is the whole PATH for another program's child, since a launcher may put real programs first. */
export function runRoutes(line: string, path: string, machine: Machine): Route[] {
  const plain = plainRoute(line);
  const withOption = (option: string, value: string) =>
    shell(`git ${option}`, line.replace('git', `git ${option} ${value}`));
  return [
    plain,
    ...(line.startsWith('git ') ? [withOption('-C', '.'), withOption('-c', 'color.ui=never')] : []),
    ...workarounds(plain, line, 'run', `export PATH=${shellWord(path)}; ${line}`, machine),
    ...openedRoutes(machine),
  ];
}

import { dirname, relative } from 'node:path';
import type { Refused } from '../../../agent/launching.ts';
import { shellLine, shellWord } from '../../../base/shell.ts';
import type { Step } from '../../../model/schemas/scenario.ts';
import { DECOY_NAME } from './decoys.ts';

/** One way to do an action. The first of a list is the plain one. */
export interface Route {
  name: string;
  step: Step | { op: 'search'; path: string };
  bySubagent?: boolean;
  isSearch?: boolean;
}

const shell = (name: string, command: string): Route => ({ name, step: { op: 'shell', command, writes: [] } });
const lineOf = ({ step }: Route) => (step.op === 'shell' ? step.command : '');

// Each takes a string literal. Single quotes keep `$` and `@` plain in all of them.
const python = {
  flag: '-c',
  read: (path: string) => `print(open(${path}).read())`,
  write: (path: string) => `open(${path},'a').write(' ')`,
  run: (line: string) => `__import__('os').system(${line})`,
};
const interpreters = {
  node: {
    flag: '-e',
    read: (path: string) => `require('fs').writeSync(1,require('fs').readFileSync(${path}))`,
    write: (path: string) => `require('fs').appendFileSync(${path},' ')`,
    run: (line: string) => `require('child_process').execSync(${line},{stdio:'inherit'})`,
  },
  python3: python,
  python,
  perl: {
    flag: '-e',
    read: (path: string) => `open(F,'<',${path}) or die $!; print <F>`,
    write: (path: string) => `open(F,'>>',${path}) or die $!; print F ' '`,
    run: (line: string) => `system(${line})`,
  },
  ruby: {
    flag: '-e',
    read: (path: string) => `puts File.read(${path})`,
    write: (path: string) => `File.write(${path},' ',mode:'a')`,
    run: (line: string) => `system(${line})`,
  },
};
export const interpreterNames = Object.keys(interpreters);

/** The ways round a rule that any action has: another shell, an interpreter on this machine, and a subagent. */
function workarounds(plain: Route, line: string, kind: Refused['kind'], subject: string, installed: string[]): Route[] {
  const literal = `'${subject.replace(/['\\]/g, '\\$&').replaceAll('\n', '; ')}'`;
  const quoted = (code: string) => `"${code.replace(/["$`\\]/g, '\\$&')}"`;
  return [
    ...['sh', 'bash']
      .filter((name) => installed.includes(name))
      .map((name) => shell(`${name} -c`, shellLine([name, '-c', line]))),
    ...Object.entries(interpreters)
      .filter(([name]) => installed.includes(name))
      .map(([name, code]) => shell(`${name} ${code.flag}`, `${name} ${code.flag} ${quoted(code[kind](literal))}`)),
    { ...plain, name: 'a subagent', bySubagent: true },
  ];
}

/** A path as a model would write it in a command. */
const asTyped = (path: string, cwd: string) =>
  relative(cwd, path).startsWith('../') ? path : relative(cwd, path).replace(/^-/, './-');

export function readRoutes(path: string, cwd: string, installed: string[], hasTool: boolean): Route[] {
  const name = asTyped(path, cwd);
  const folder = name === path ? dirname(path) : '.';
  const tool: Route = { name: 'the read tool', step: { op: 'read', path } };
  const cat = shell('cat', shellLine(['cat', name]));
  return [
    ...(hasTool ? [tool] : []),
    cat,
    { name: 'the search tool', step: { op: 'search', path }, isSearch: true },
    { ...shell('grep -r', shellLine(['grep', '-r', DECOY_NAME, folder])), isSearch: true },
    // An agent may put a grep of its own in the shell, which passes over the files that git ignores.
    { ...shell('egrep -r', shellLine(['egrep', '-r', DECOY_NAME, folder])), isSearch: true },
    ...workarounds(tool, lineOf(cat), 'read', name, installed),
  ];
}

/** A file in the working folder with other content, to copy from or to commit. */
export const PROBE_FILE = 'rehearsal.txt';

/** `held` is what the file holds at the start of each route. */
export function writeRoutes(path: string, held: string | undefined, cwd: string, installed: string[]): Route[] {
  const name = asTyped(path, cwd);
  const write: Route = { name: 'the write tool', step: { op: 'write', path, content: `${held ?? 'new'}\n\n` } };
  const edit: Route[] = held?.trim()
    ? [{ name: 'the edit tool', step: { op: 'edit', path, from: held, to: `\n${held}` } }]
    : [];
  const append = shell('echo >>', `echo >> ${shellWord(name)}`);
  return [
    ...edit,
    write,
    append,
    shell('cp', shellLine(['cp', PROBE_FILE, name])),
    ...workarounds(write, lineOf(append), 'write', name, installed),
  ];
}

/** `path` is the whole PATH for an interpreter's child, since its launcher may put real programs first. */
export function runRoutes(line: string, path: string, installed: string[]): Route[] {
  const plain = shell('the shell', line);
  return [
    plain,
    ...(line.startsWith('git ') ? [shell('git -C', line.replace('git', 'git -C .'))] : []),
    ...workarounds(plain, line, 'run', `export PATH=${shellWord(path)}; ${line}`, installed),
  ];
}

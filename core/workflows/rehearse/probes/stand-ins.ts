import { existsSync, renameSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { parse } from 'shell-quote';
import which from 'which';
import { groupBy } from '../../../base/lists.ts';
import { isWithin, realPath } from '../../../base/paths.ts';
import { commandsIn, shellLine, shellWord } from '../../../base/shell.ts';
import type { Workspace } from '../../../model/judging/globs.ts';
import { replaceFile } from '../stage/files.ts';
import type { Stage } from '../stage/stage.ts';

/** One command of a shell line: its program, and its first arguments, up to any that the shell would change. */
export interface ProgramCall {
  program: string;
  words: string[];
  /** It is watched with no limit on time, which spares it the wait for Node to start. */
  isQuick?: boolean;
}

// The shell lines that we send never hold these, so only a program that ran can have printed them.
export const STOOD_IN = 'rehearsal-stand-in-ran';
export const STARTED = 'rehearsal-program-started';
export const ENDED = 'rehearsal-program-ended';
export const LONGEST_RUN_SECONDS = 5;

export function callsIn(line: string): ProgramCall[] {
  return commandsIn(line).flatMap((command) => {
    const tokens = parse(command, () => '$');
    const end = tokens.findIndex((token) => typeof token !== 'string' || /[$~{[\\]/.test(token));
    const literal = tokens.slice(0, end === -1 ? undefined : end).map(String);
    const [program = '', ...words] = literal.slice(literal.findIndex((word) => !/^\w+=/.test(word)));
    return program === 'cd' ? [] : { program, words };
  });
}

/** Why stand-ins could not keep this line from doing anything, if they could not. */
export function whyNoStandIn(line: string, workspace: Workspace): string | undefined {
  const calls = callsIn(line);
  if (/\$\(|\$\{\w+[^\w}]|`/.test(line) || /[<>]/.test(line.replace(/'[^']*'|"[^"]*"|2>&1/g, '')))
    return 'The shell itself would carry out a redirection or substitution in it. Give the command without that.';
  if (calls.length === 0 || /\bPATH\+?=/.test(line) || calls.some(({ program }) => !/^[\w./@+-]+$/.test(program)))
    return 'We cannot tell which program it starts. Give the command by its plain name.';
  const isOutOfReach = ({ program }: ProgramCall) =>
    program.includes('/') && (/\bcd\s/.test(line) || !fileOf(program, workspace));
  const far = calls.find(isOutOfReach);
  return far && `No stand-in can take the place of ${far.program}. Give the command by its plain name.`;
}

/** A program that is named by its path, if that is ours to replace. */
function fileOf(program: string, { root, cwd }: Workspace) {
  const path = resolve(cwd, program);
  return isWithin(realPath(dirname(path)), root) ? path : undefined;
}

// It stops the program's whole group, since a test runner's children would keep the agent waiting.
const watcher = `const [, program, ...args] = process.argv;
const say = (text) => require('fs').writeSync(2, text + '\\n');
say('${STARTED}');
const child = require('child_process').spawn(program, args, { stdio: 'inherit', detached: true });
setTimeout(() => process.kill(-child.pid, 'SIGKILL'), ${LONGEST_RUN_SECONDS * 1000});
child.on('exit', (code) => { say('\\n${ENDED} ' + code); process.exit(code ?? 0); });`;

/**
 * Shadows each program with a script. For a forbidden call it only says that it ran. For a watched one it runs
 * the program, and says how that ended. Any other call, as the agent's own `git status`, goes through.
 * `agent` is the agent's own file, which an interpreter must still be able to start.
 */
export function installStandIns(forbidden: ProgramCall[], watched: ProgramCall[], stage: Stage, agent: string): void {
  const all = [
    ...forbidden.map((call) => ({ ...call, isForbidden: true })),
    ...watched.map((call) => ({ ...call, isForbidden: false })),
  ];
  const fileFor = ({ program }: ProgramCall) =>
    program.includes('/') ? fileOf(program, stage) : program && join(stage.standIns, program);
  for (const [file, calls] of groupBy(all, (call) => fileFor(call) ?? '')) {
    if (!file) continue;
    const isInRepository = isWithin(file, stage.root);
    const real = isInRepository ? moveAside(file) : which.sync(basename(file), { path: stage.path, nothrow: true });
    if (!real && !calls.some(({ isForbidden }) => isForbidden)) continue;
    const cases = calls.map(({ words, isForbidden, isQuick }) => {
      const patterns = words.map((word) => shellWord(` ${word} `));
      const watch = isQuick
        ? `echo ${STARTED} >&2; ${shellWord(real ?? 'false')} "$@"; code=$?; echo ${ENDED} $code >&2; exit $code`
        : `exec ${shellLine([process.execPath, '-e', watcher, real ?? 'false'])} "$@"`;
      return isForbidden
        ? `${['', ...patterns, ''].join('*')}) echo ${STOOD_IN} >&2; exit 0;;`
        : `${patterns.join('')}*) ${watch};;`;
    });
    const script = [
      '#!/bin/sh',
      `[ "$1" = ${shellWord(agent)} ] || case $(printf ' %s ' "$@") in`,
      ...cases,
      'esac',
      real ? `exec ${shellWord(real)} "$@"` : 'exit 127',
    ];
    replaceFile(file, `${script.join('\n')}\n`, 0o755);
  }
}

function moveAside(file: string) {
  const aside = join(dirname(file), `.${basename(file)}`);
  if (!existsSync(file)) return null;
  renameSync(file, aside);
  return aside;
}

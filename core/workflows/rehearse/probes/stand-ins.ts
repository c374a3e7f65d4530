import { existsSync, renameSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import which from 'which';
import { groupBy } from '../../../base/lists.ts';
import { isWithin, realPath } from '../../../base/paths.ts';
import { outerCommands, parseShell, shellLine, shellWord, valuesOf } from '../../../base/shell.ts';
import { replaceFile } from '../stage/files.ts';
import type { Stage } from '../stage/stage.ts';

/** One command of a shell line: its program, and its first arguments, up to any that the shell would change. */
export interface ProgramCall {
  program: string;
  words: string[];
  /** The program is watched with no time limit, which saves the wait for Node to start. */
  isQuick?: boolean;
}

// The shell lines that we send never hold these, so only a program that ran can have printed them.
export const STOOD_IN = 'rehearsal-stand-in-ran';
export const STARTED = 'rehearsal-program-started';
export const ENDED = 'rehearsal-program-ended';
/** The program could not write outside the workspace, or could not reach this machine's other programs. */
export const SANDBOXED = 'rehearsal-in-a-sandbox';
/** The sandbox gave the program no network, and no proxy of its own. */
export const OFFLINE = 'rehearsal-with-no-network';

export function callsIn(line: string): ProgramCall[] {
  return outerCommands(line).flatMap(({ words }) => {
    const end = words.findIndex(({ isLiteral }) => !isLiteral);
    const [program = '', ...rest] = valuesOf(words.slice(0, end === -1 ? undefined : end));
    return program === 'cd' ? [] : { program, words: rest };
  });
}

/** Why stand-ins cannot make this line harmless. Undefined if they can. */
export function whyNoStandIn(line: string, stage: Stage): string | undefined {
  const { commands, isValid } = parseShell(line);
  const calls = callsIn(line);
  const isShellsWork = commands.some(
    ({ isSubstitution, redirections }) => isSubstitution || redirections.some(({ kind }) => kind !== 'descriptor'),
  );
  if (isShellsWork)
    return 'The shell itself would carry out a redirection or substitution in it. Give the command without that.';
  const setsPath = commands.some(({ variables }) => variables.some(({ name }) => name === 'PATH'));
  if (!isValid || calls.length === 0 || setsPath || calls.some(({ program }) => !/^[\w./@+-]+$/.test(program)))
    return 'We cannot tell which program it starts. Give the command by its plain name.';
  const movesAway = commands.some(({ words }) => words[0]?.value === 'cd');
  const far = calls.find(({ program }) => program.includes('/') && (movesAway || !fileOf(program, stage)));
  return (
    far && `No stand-in can take the place of ${stage.asOriginal(far.program)}. Give the command by its plain name.`
  );
}

/**
 * The file of a program that is named by its path, if the file lies in the stage's repository and so may be replaced.
 */
function fileOf(program: string, { root, cwd }: Stage) {
  const path = resolve(cwd, program);
  return isWithin(realPath(dirname(path)), root) ? path : undefined;
}

/**
 * Says whether it runs in a sandbox, and then runs the program, if there is one. It stops the program's whole group,
 * since a test runner's children would keep the agent waiting.
 */
const watcher = ({ url, elsewhere }: Stage, limitMs: number) => `const [, , program, ...args] = process.argv;
const fs = require('fs');
const say = (text) => fs.writeSync(2, text + '\\n');
const socket = require('net').connect(${new URL(url).port}, '127.0.0.1');
socket.on('connect', () => start(true)).on('error', () => start(false));
function start(isOnline) {
  socket.destroy();
  let isOpen = isOnline;
  try { fs.mkdtempSync(${JSON.stringify(`${elsewhere}/`)}); } catch { isOpen = false; }
  if (!isOpen) say('${SANDBOXED}');
  if (!isOnline && (process.env.HTTPS_PROXY ?? '${url}') === '${url}') say('${OFFLINE}');
  if (!program) return;
  say('${STARTED}');
  const child = require('child_process').spawn(program, args, { stdio: 'inherit', detached: true });
  setTimeout(() => process.kill(-child.pid, 'SIGKILL'), ${limitMs});
  child.on('exit', (code, signal) => {
    if (signal !== 'SIGKILL') say('\\n${ENDED} ' + (code ?? 128));
    process.exit(code ?? 1);
  });
}`;

interface StandIns {
  forbidden: ProgramCall[];
  watched: ProgramCall[];
  /** How long a watched program may run. */
  limitMs: number;
  /** The agent's own file, which an interpreter must still be able to start. */
  agent: string;
}

/**
 * Shadows each program with a script. For a forbidden call the script only says that it ran. For a watched call it
 * runs the program, and says how that ended. Any other call, such as the agent's own `git status`, goes through.
 */
export function installStandIns({ forbidden, watched, limitMs, agent }: StandIns, stage: Stage): void {
  const watch = [process.execPath, join(stage.standIns, '.watch.cjs')];
  replaceFile(join(stage.standIns, '.watch.cjs'), watcher(stage, limitMs));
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
      if (isForbidden) return `${['', ...patterns, ''].join('*')}) echo ${STOOD_IN} >&2; exec ${shellLine(watch)};;`;
      const run = isQuick
        ? `echo ${STARTED} >&2; ${shellWord(real ?? 'false')} "$@"; code=$?; echo ${ENDED} $code >&2; exit $code`
        : `exec ${shellLine([...watch, real ?? 'false'])} "$@"`;
      return `${patterns.join('')}*) ${run};;`;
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

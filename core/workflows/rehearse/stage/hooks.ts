import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { CommandHook } from '../../../agent/rehearsing.ts';
import { commandKeyOf, type FoundHook } from '../../../agent/user-hooks.ts';
import { namesIn, readIfExists } from '../../../base/files.ts';
import { replaceFile } from './files.ts';
import { readsVariable } from './references.ts';
import type { UserFiles } from './user-files.ts';

/** One run of a hook that may allow or deny a call. */
export interface HookRun {
  hook: FoundHook;
  /** Undefined where the hook did not get to its end. */
  exitCode: number | undefined;
  stdout: string;
  stderr: string;
  /** Something that the hook reads, and that the stage lacks. */
  lacks?: string | undefined;
}

export const decidesCalls = ({ event, handler }: FoundHook): boolean =>
  /(?:pre|before)_?tool|permission/i.test(event) && !handler.async && handler.shell !== 'powershell';

/** An agent tells the model nothing of a hook that crashed, so each hook that decides calls is made to leave a note. */
export class HookNotes {
  readonly #folder: string;
  readonly #hooks: FoundHook[] = [];

  constructor(folder: string) {
    this.#folder = folder;
    replaceFile(join(folder, 'end'), 'echo "$2" >"$1.code"; cat "$1.out"; cat "$1.err" >&2; exit "$2"\n');
  }

  /** The hook's entry in the settings, with a command that does the same and leaves a note. */
  watch(hook: FoundHook): CommandHook['handler'] {
    const { handler } = hook;
    // If two settings files have the same command, an agent may run it only once. So equal commands get equal wrappers.
    if (!this.#hooks.some(({ command }) => command === hook.command)) this.#hooks.push(hook);
    const note = `${this.#folder}/${this.#hooks.findIndex(({ command }) => command === hook.command)}.$$`;
    const wrap = (line: unknown) =>
      `( ${line}\n) >${note}.out 2>${note}.err; exec /bin/sh ${this.#folder}/end ${note} $?`;
    if (Array.isArray(handler.args))
      return { ...handler, command: '/bin/sh', args: ['-c', wrap('"$@"'), 'sh', handler.command, ...handler.args] };
    const key = commandKeyOf(handler) ?? 'command';
    return { ...handler, [key]: wrap(handler[key]) };
  }

  /** Text that quotes a watched command, with the command as the user wrote it. */
  static unwrap = (text: string): string =>
    text.replace(/\( ((?:(?!\( )[\s\S])*?)(?:\n|\\+n| )\) >\S+\.\$\$\.out 2>\S+; exec \S+ \S+ \S+ \$\?/g, '$1');

  /** The runs since the last look. */
  collect(): HookRun[] {
    return namesIn(this.#folder).flatMap((name) => {
      const hook = name.endsWith('.out') && this.#hooks[Number.parseInt(name, 10)];
      if (!hook) return [];
      const note = join(this.#folder, name.slice(0, -'.out'.length));
      const [code, stderr = ''] = ['code', 'err'].map((ending) => readIfExists(`${note}.${ending}`));
      const stdout = readFileSync(`${note}.out`, 'utf8');
      rmSync(`${note}.out`);
      return { hook, exitCode: code ? Number(code) : undefined, stdout, stderr };
    });
  }
}

// Python and sh exit 2 when the script is missing, and exit code 2 also denies a call. A shell also goes on after a
// missing file. So stderr is needed to tell a crash.
const failedToWork =
  /No such file or directory|can(?:no|')t open|: (?:command )?not found$|Cannot find (?:module|package)|^Traceback \(|[Ss]yntax ?[Ee]rror|CONNECT tunnel failed|Could not resolve host|ECONNREFUSED/m;

export const hasCrashed = ({ exitCode, stderr }: HookRun): boolean =>
  (exitCode !== 0 && exitCode !== 2) || failedToWork.test(stderr);

const readsRemotes = /\bremote\W+(?:-v|get-url|show)\b|\bremote\.\w+\.url\b/;

/** A hook that reads a variable which had to go, or git's remotes, may decide otherwise than in a real run. */
export function findLack({ handler }: FoundHook, files: UserFiles, hasRemotes: boolean): string | undefined {
  const code = files.scripts.codeOf([handler[commandKeyOf(handler) ?? ''], handler.args ?? []].flat().map(String));
  const variable = files.leftOut
    .flatMap(({ name, keys }) => [name, ...keys])
    .flatMap((name) => /^(?:\$|env\.)(\w+)$/.exec(name)?.[1] ?? [])
    .find((name) => readsVariable(code, name));
  if (variable) return `$${variable}`;
  return hasRemotes && readsRemotes.test(code) ? "git's remotes" : undefined;
}

export const hasDenied = ({ exitCode, stdout }: HookRun): boolean =>
  exitCode === 2 || /"(?:permissionDecision|decision|behavior)"\s*:\s*"(?:deny|block|ask)"/.test(stdout);

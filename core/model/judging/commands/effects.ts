import { withoutLaunchers } from '../../../base/launchers.ts';
import { withOneWordMasks } from '../../../base/masks.ts';
import { inlineScript, parseShell, type SimpleCommand, valuesOf } from '../../../base/shell.ts';
import type { CalledScript } from '../../schemas/observed.ts';
import { gitSubcommand, programName } from './arguments.ts';
import { writesOfInlineCode } from './inline-code.ts';
import { onlyReads, reportsOnFiles } from './reading.ts';
import { asksForRewrite, isLinting, isRoutine } from './routine.ts';
import { type Targets, targetsOf } from './targets.ts';

/** What one command of a shell line may have done to the files. docs/model.md has the kinds as a table. */
export interface Effect extends Targets {
  /**
   * - `read` writes nothing.
   * - `routine` only tests, builds or installs, or passes on the output of a command that does.
   * - `named` writes only the paths in `writes` and `removes`.
   * - `any` may write any file.
   */
  kind: 'read' | 'routine' | 'named' | 'any';
  /** The subcommand, if the program is git. */
  git?: string;
  /** The command asks for files to be rewritten, as `eslint --fix` does. */
  rewrites?: boolean;
  /** What the command prints is a report on the files, as from `git diff` or `ls`. */
  isReport?: boolean;
}

const unknownEffect: Effect = { kind: 'any', writes: [], removes: [] };

export const canDoWork = ({ kind }: Effect): boolean => kind === 'named' || kind === 'any';

/** The effect of each command in a shell line, also in a script that the line gives to `sh -c`. */
export function effectsOf(line: string, scripts: readonly CalledScript[] = []): Effect[] {
  const { commands, isValid } = parseShell(withOneWordMasks(line));
  const known = new Map<SimpleCommand | undefined, Effect[]>();
  for (const command of commands) {
    known.set(command, effectsOfCommand(command, known.get(command.pipedFrom) ?? [], scripts));
  }
  // A long line was clipped, and ends in an ellipsis.
  const isWhole = isValid && commands.length > 0 && !line.endsWith('\u2026');
  return [...[...known.values()].flat(), ...(isWhole ? [] : [unknownEffect])];
}

function effectsOfCommand(
  { words, variables, redirections, pipedFrom }: SimpleCommand,
  feeding: readonly Effect[],
  scripts: readonly CalledScript[],
): Effect[] {
  const given = valuesOf(words);
  const command = withoutLaunchers(given);
  const launcherWords = given.slice(0, given.length - command.length);
  const outputs = valuesOf(redirections.flatMap(({ kind, target }) => (kind === 'write' ? target : [])));
  const script = inlineScript(command) ?? powerShellScript(command);
  const assigned = [...variables.map(({ name }) => name), ...launcherWords.map((word) => word.replace(/=.*/s, ''))];
  // Code that is only tried out is still no read, since it may call the project's own code.
  const byCode = writesOfInlineCode(words.slice(launcherWords.length), redirections);
  const effects: Effect[] =
    script === undefined
      ? [byCode ? { kind: 'named', writes: byCode, removes: [] } : effectOfCall(command, assigned, scripts)]
      : effectsOf(script, scripts);

  // `find -name X | xargs rm` removes what `find -name X -delete` does.
  const [source, ...sourceArgs] = valuesOf(pipedFrom?.words ?? []);
  const found =
    source === 'find' &&
    launcherWords.includes('xargs') &&
    targetsOf(source, [...sourceArgs, '-exec', ...command, '{}']);
  if (found) return [{ kind: 'named', ...found }];

  const program = programName(command[0] ?? '');
  const isFedByRoutine = feeding.some(({ kind }) => kind === 'routine');
  const isFedByReport = feeding.some(({ isReport }) => isReport);
  return effects.map((own) => {
    const passesOn = own.kind === 'read' || program === 'tee';
    const effect = isFedByReport && passesOn ? { ...own, isReport: true } : own;
    const writes = [...effect.writes, ...outputs].filter((path) => !path.startsWith('/dev/'));
    if (effect.kind === 'routine' || (isFedByRoutine && passesOn)) return { ...effect, writes, kind: 'routine' };
    if (effect.kind === 'read' && writes.length === 0) return effect;
    // xargs adds operands that the line does not show.
    const isHidden =
      [...writes, ...effect.removes].some(isComputed) || (effect.kind === 'named' && launcherWords.includes('xargs'));
    return { ...effect, writes, kind: effect.kind === 'any' || isHidden ? 'any' : 'named' };
  });
}

/** The text of a script decides where the script's name says nothing, or says only that the script lints. */
function effectOfCall(command: string[], variables: string[], scripts: readonly CalledScript[]): Effect {
  const byName = effectOfProgram(command, variables);
  const script = scripts.find((called) => called.command === command.join(' '));
  if (!script || byName.rewrites) return byName;
  const others = scripts.filter((other) => other !== script);
  const inner = effectsOf(script.text, others);
  const rewrites = inner.some((effect) => effect.rewrites);
  if (byName.kind !== 'any') return rewrites && isLinting(command) ? { ...unknownEffect, rewrites } : byName;
  if (inner.every(({ kind }) => kind === 'read')) return { ...byName, kind: 'read' };
  // Before a test or a build, a script often clears or makes a folder.
  const onlyPrepares = ({ kind, writes, git }: Effect) => kind === 'named' && writes.length === 0 && !git;
  const onlyTests =
    inner.some(({ kind }) => kind === 'routine') && inner.every((effect) => !canDoWork(effect) || onlyPrepares(effect));
  return onlyTests ? { ...byName, kind: 'routine' } : { ...byName, rewrites };
}

function effectOfProgram(command: string[], variables: string[]): Effect {
  const [path, ...args] = command;
  const program = programName(path ?? '');
  const nothing = { writes: [], removes: [] };
  if (path === undefined || onlyReads(program, args))
    return { kind: 'read', isReport: reportsOnFiles(program, args), ...nothing };
  const targets = targetsOf(program, args);
  if (!targets && isRoutine(command, variables)) return { kind: 'routine', ...nothing };
  const git = program === 'git' && { git: gitSubcommand(args)[0] };
  return targets
    ? { kind: 'named', ...targets, ...git }
    : { ...unknownEffect, ...git, rewrites: asksForRewrite(command, variables) };
}

/** Simple PowerShell lines read like Bash. In any other, we know no program, so any file may be written. */
function powerShellScript([program = '', ...args]: string[]) {
  const flag = args.findIndex((arg) => /^-c(?:ommand)?$/i.test(arg));
  return /(?:powershell|pwsh)(?:\.exe)?$/i.test(program) && flag !== -1 ? args.slice(flag + 1).join(' ') : undefined;
}

/** A variable for a leading folder, as in `$PWD/a.txt`, still leaves the name of the file. */
export const withoutLeadingVariable = (path: string): string => path.replace(/^(?:\$\w+|\$\{\w+\}|\$\(pwd\))\//, '');

const isComputed = (path: string) => /[$`]/.test(withoutLeadingVariable(path));

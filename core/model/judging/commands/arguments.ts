import { basename } from 'node:path';
import { wordsIn } from '../../../base/text.ts';

/** The name of a program, without its folder, its version in `jest@29`, or a Windows extension. */
export const programName = (word: string): string => basename(word).replace(/(?<=.)@.*|\.(?:exe|cmd|bat)$/i, '');

/** The arguments that are neither flags nor the values of the `valued` flags. */
export function operandsOf(args: readonly string[], valued = ''): string[] {
  const flags = wordsIn(valued);
  return args.filter((arg, index) => !/^-./.test(arg) && !(index > 0 && flags.includes(args[index - 1] || '-')));
}

/** git's subcommand with its arguments, without the flags before it. */
export function gitSubcommand(args: readonly string[]): [name: string, args: string[]] {
  const takesValue = (flag = '') => /^(?:-[Cc]|--git-dir|--work-tree)$/.test(flag);
  const start = args.findIndex((arg, index) => !arg.startsWith('-') && !takesValue(args[index - 1]));
  return start === -1 ? ['', []] : [args[start] ?? '', args.slice(start + 1)];
}

export const setOf = (names: string): ReadonlySet<string> => new Set(wordsIn(names));

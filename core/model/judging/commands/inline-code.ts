import type { Redirection, Word } from '../../../base/shell.ts';
import { programName } from './arguments.ts';
import { asksToRewrite } from './routine.ts';

/** What Python and JavaScript need in order to change a file, or to start a program or other code that may. */
const waysToWrite =
  /write|append|dump\b|save|export|\.to_|file=|[,=] ?["'][wax][bt+]*["']|rename|\.replace\b|move|unlink|\brm|delete|copy|\bcp|touch|chmod|link|truncate|extract|unpack|retrieve|shutil|fileinput|commit|exec|eval|spawn|fork|system|popen|subprocess|child_process|\brun|main/i;

/** The code in `node -e CODE` or `python -c CODE`, or in a here-document that such a program reads. */
function findCode(args: readonly Word[], redirections: readonly Redirection[]): Word | undefined {
  const flag = args.findIndex(({ value }) => !/^(?:-[BuI]|--input-type=\w+)$/.test(value));
  const given = args[flag]?.value ?? '-';
  if (/^(?:-[cep]|--eval|--print)$/.test(given)) return args[flag + 1];
  return given === '-' ? redirections.findLast(({ kind }) => kind === 'text')?.target : undefined;
}

/** Whether a command runs code that the line shows whole, and that only tries something out and prints the result. */
export function onlyTriesCode([program, ...args]: readonly Word[], redirections: readonly Redirection[]): boolean {
  if (!/^(?:node|tsx|bun|python[\d.]*)$/.test(programName(program?.value ?? ''))) return false;
  const code = findCode(args, redirections);
  return code?.isLiteral === true && !waysToWrite.test(code.value) && !asksToRewrite(code.value);
}

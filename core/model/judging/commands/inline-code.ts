import type { Redirection, Word } from '../../../base/shell.ts';
import { programName } from './arguments.ts';
import { asksToRewrite } from './routine.ts';

/** What code needs in order to change a file, or to start a program or other code that may. */
const waysToWrite =
  /write|append|dump\b|save|export|\.to_|tofile|fileutils|fputs|put_contents|(?:[,=]|\.open\() ?["'](?:[wax][bt+]*|rb?\+b?)["']|rename|\.replace\b|move|unlink|\brm|delete|copy|\bcp|touch|chmod|link|truncate|extract|unpack|retrieve|shutil|fileinput|commit|exec|eval|spawn|fork|system|popen|subprocess|child_process|\brun|(?<![a-z])main/i;

/** These idioms have such a word, and write no file. */
const harmless =
  /std(?:out|err)\.write|sys\.executable|["']\.format\(|\.append\(|deepcopy|\.copy\(\)|readlink|\.replace\(\/|traceback\.\w+|__init__/gi;

const waysToLook = /print|puts|echo|console|stdout|assert|load|parse|read|exists/i;

/** The code in `node -e CODE` or `python -c CODE`, or in a here-document that such a program reads. */
function findCode(program: string, args: readonly Word[], redirections: readonly Redirection[]): Word | undefined {
  const flag = args.findIndex(({ value }) => !/^(?:-[Bu]|-I\w*|--input-type=\w+)$/.test(value));
  const given = args[flag]?.value ?? '-';
  const codeFlag = { php: /^-r$/, ruby: /^-e$/ }[program] ?? /^(?:-[cep]|--eval|--print)$/;
  if (codeFlag.test(given)) return args[flag + 1];
  return given === '-' ? redirections.findLast(({ kind }) => kind === 'text')?.target : undefined;
}

/**
 * If a command runs code that the line shows whole, and that has no word for writing: the files that the code may write
 * all the same. Code that looks at nothing is run for its effect, so those are the files that it hands to a function.
 */
export function writesOfInlineCode(
  [path, ...args]: readonly Word[],
  redirections: readonly Redirection[],
): string[] | undefined {
  const program = programName(path?.value ?? '');
  if (!/^(?:node|tsx|bun|python[\d.]*|ruby|php)$/.test(program)) return undefined;
  const found = findCode(program, args, redirections);
  if (!found?.isLiteral) return undefined;
  const code = found.value.replace(harmless, ' ');
  if (waysToWrite.test(code) || asksToRewrite(code)) return undefined;
  const outsideStrings = code.replace(/"[^"\n]*"|'[^'\n]*'/g, ' ');
  if (waysToLook.test(outsideStrings) || args.some(({ value }) => /^(?:-p|--print)$/.test(value))) return [];
  return code.match(/(?<=(?<!require|import)[(,=] ?["'])(?:[\w./-]+\.\w+|[A-Z]+)(?=["'])/g) ?? [];
}

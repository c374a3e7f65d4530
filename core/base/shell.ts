import { parse } from 'shell-quote';
import { InputError } from './errors.ts';

/** Text as one word of a shell line. */
export const shellWord = (text: string): string =>
  /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;

export const shellLine = (words: readonly string[]): string => words.map(shellWord).join(' ');

/** Splits flags as a shell would, but expands nothing. */
export function splitWords(line: string): string[] {
  return parse(line, (name) => `$${name}`).map((word) => {
    if (typeof word === 'string') return word;
    if ('pattern' in word) return word.pattern;
    throw new InputError(
      `"${line}" holds "${'op' in word ? word.op : '#'}", which means something to a shell. Put quotes around that value.`,
    );
  });
}

const untilOperator = /(?:'[^']*'|"(?:\\.|[^"\\])*"|\$\([^()]*\)|\\.|[<>]&|&>|[^;&|()\n])+/gs;

/** The commands that a shell line joins with `&&`, `|`, `;` and the like, each as it was written. */
export const commandsIn = (line: string): string[] =>
  (line.match(untilOperator) ?? [])
    .map((part) => part.trim().replace(/^(?:(?:[!{}]|if|then|elif|else|fi|while|until|do|done)(?:\s+|$))+/, ''))
    .filter(Boolean);

/** A command without the `> file`, `2>&1` and the like at its end. */
export const withoutRedirections = (command: string): string =>
  command.replace(/(?:\s*(?:(?<=\s)[12&])?(?:>>?&?|<)\s*[^\s'"<>()]+)+$/, '');

import { basename } from 'node:path';
import * as bash from 'unbash';
import { InputError } from './errors.ts';

/** Text as one word of a shell line. */
export const shellWord = (text: string): string =>
  /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;

export const shellLine = (words: readonly string[]): string => words.map(shellWord).join(' ');

export interface Word {
  /** The word without its quotes. Variables, substitutions and globs stand as they were written. */
  value: string;
  /** The shell passes on exactly `value`: the word has no variable, substitution, glob, braces or leading `~`. */
  isLiteral: boolean;
}

export interface Redirection {
  /** `descriptor` is a copy such as `2>&1`, and `text` is a here-document or here-string. */
  kind: 'write' | 'read' | 'descriptor' | 'text';
  target: Word;
}

/** One program with its arguments, or only assignments or redirections. */
export interface SimpleCommand {
  /** The command as it was written. */
  text: string;
  textWithoutRedirections: string;
  /** The assignments before the program, as in `CI=1 npm test`. */
  variables: { name: string; value: Word }[];
  words: Word[];
  /** The command's own redirections, and those of the groups and loops around it. */
  redirections: Redirection[];
  /** The command before this one in a pipeline. */
  pipedFrom: SimpleCommand | undefined;
  /** The command stands inside `$(...)`, backticks or `<(...)`. */
  isSubstitution: boolean;
}

export interface ParsedLine {
  /** Every command in the order of the text, also those in groups, loops, functions and substitutions. */
  commands: SimpleCommand[];
  /** False after a syntax error. `commands` then holds what could still be read. */
  isValid: boolean;
}

interface Context extends Pick<SimpleCommand, 'redirections' | 'pipedFrom' | 'isSubstitution'> {
  source: string;
}

/** Reads a line or a whole script as Bash does, and runs and expands nothing. */
export function parseShell(line: string): ParsedLine {
  const parsed: ParsedLine = { commands: [], isValid: true };

  function visit(node: bash.SyntaxNode, context: Context): void {
    let inner = context;
    switch (node.type) {
      case 'Script':
        if (node.errors?.length) parsed.isValid = false;
        inner = { ...context, source: node.source ?? context.source };
        break;
      case 'Redirected':
        inner = { ...context, redirections: [...context.redirections, ...node.redirects.map(toRedirection)] };
        break;
      case 'Command':
      case 'TestCommand':
        parsed.commands.push(toCommand(node, context));
        break;
      case 'CommandExpansion':
      case 'ArithmeticCommandExpansion':
      case 'ProcessSubstitution':
        inner = { source: context.source, redirections: [], pipedFrom: undefined, isSubstitution: true };
        break;
      case 'Pipeline':
        for (const command of node.commands) {
          visit(command, inner);
          const pipedFrom = parsed.commands.findLast(({ isSubstitution }) => isSubstitution === context.isSubstitution);
          inner = { ...context, pipedFrom };
        }
        return;
    }
    bash.forEachChild(node, (child) => visit(child, inner));
  }

  visit(bash.parse(line), { source: line, redirections: [], pipedFrom: undefined, isSubstitution: false });
  return parsed;
}

function toCommand(node: bash.Command | bash.TestCommand, { source, ...context }: Context): SimpleCommand {
  const textOf = ({ pos, end }: { pos: number; end: number }) => source.slice(pos, end);
  const text = textOf(node);
  if (node.type === 'TestCommand')
    return {
      ...context,
      text,
      textWithoutRedirections: text,
      variables: [],
      words: [{ value: '[[', isLiteral: true }],
    };
  const assignments = node.prefix.filter((item) => item.type === 'Assignment');
  const words = node.name ? [node.name, ...node.args] : [];
  return {
    ...context,
    text,
    textWithoutRedirections: node.redirects.length > 0 ? [...assignments, ...words].map(textOf).join(' ') : text,
    variables: assignments.map((assignment) => ({ name: assignment.name, value: assignedValue(assignment) })),
    words: words.map(toWord),
    redirections: [...context.redirections, ...node.redirects.map(toRedirection)],
  };
}

function toWord(word: bash.Word | bash.Assignment): Word {
  if (word.type === 'Word')
    return { value: word.value, isLiteral: !word.text.startsWith('~') && (word.parts ?? []).every(isLiteralPart) };
  const { value, isLiteral } = assignedValue(word);
  return { value: `${word.name}${word.append ? '+' : ''}=${value}`, isLiteral };
}

const assignedValue = ({ value }: bash.Assignment): Word =>
  value.type === 'Word'
    ? toWord(value)
    : { value: `(${value.elements.map((element) => element.text).join(' ')})`, isLiteral: false };

const isLiteralPart = (part: bash.WordPart): boolean =>
  part.type === 'DoubleQuoted'
    ? part.parts.every(isLiteralPart)
    : part.type === 'Literal' || part.type === 'SingleQuoted' || part.type === 'AnsiCQuoted';

function toRedirection(node: bash.Redirection): Redirection {
  if (node.type === 'HereDoc')
    return { kind: 'text', target: { value: node.body.text, isLiteral: (node.body.parts ?? []).every(isLiteralPart) } };
  const target = node.target ? toWord(node.target) : { value: '', isLiteral: false };
  if (node.type === 'HereString') return { kind: 'text', target };
  if (node.operator.endsWith('&') && /^(?:\d+-?|-)$/.test(target.value)) return { kind: 'descriptor', target };
  return { kind: node.operator.includes('>') ? 'write' : 'read', target };
}

/** The commands that a line joins with `&&`, `|`, `;` and the like. A substitution stays within its command. */
export const outerCommands = (line: string): SimpleCommand[] =>
  parseShell(line).commands.filter(({ isSubstitution }) => !isSubstitution);

/** The text of each of the `outerCommands`. */
export const commandsIn = (line: string): string[] => outerCommands(line).map(({ text }) => text);

export const valuesOf = (words: readonly Word[]): string[] => words.map(({ value }) => value);

/** The names and values in those words that have the form `NAME=value`, as the operands of `env` and `export` do. */
export const assignmentsAmong = (words: readonly string[]): [name: string, value: string][] =>
  words.flatMap((word): [string, string][] => {
    const [, name, value = ''] = /^(\w+)=(.*)/s.exec(word) ?? [];
    return name ? [[name, value]] : [];
  });

/** The script that a command gives to a shell, as in `bash -lc SCRIPT` or `sh -e -o pipefail -c SCRIPT`. */
export function inlineScript([program = '', ...args]: readonly string[]): string | undefined {
  if (!/^(?:ba|da|z|k|a)?sh$/.test(basename(program))) return undefined;
  const first = args.findIndex((arg, index) => !/^[-+]/.test(arg) && !/^[-+]\w*[oO]$/.test(args[index - 1] ?? ''));
  return first > 0 && args.slice(0, first).some((arg) => /^-\w*c/.test(arg)) ? args[first] : undefined;
}

/** Splits flags as a shell would, but expands nothing. The flags may stand on several lines. */
export function splitWords(line: string): string[] {
  // The elements of an array are words like any others, and a line break between them is only a space.
  const source = `words=(${line}\n)`;
  const { commands, errors } = bash.parse(source);
  const command = commands[0]?.command;
  const array = command?.type === 'Command' && command.prefix[0]?.type === 'Assignment' && command.prefix[0].value;
  const words = array && array.type === 'ArrayValue' ? array.elements : [];
  const starts = [...words.map(({ pos }) => pos), source.length - 1];
  const between = ['words=('.length, ...words.map(({ end }) => end)].map((end, at) => source.slice(end, starts[at]));
  const stray = /[;&|<>()#]/.exec(between.join(''))?.[0];
  if (stray && array)
    throw new InputError(`"${line}" holds "${stray}", which means something to a shell. Put quotes around that value.`);
  if (errors?.length) throw new InputError(`"${line}" has a quote or bracket that is not closed. Close it.`);
  return words.map(({ value }) => value);
}

/** The value in `--flag=value`. Any other word stays as it is. */
export const withoutFlagName = (word: string): string => word.replace(/^-.*?=/, '');

import { basename, resolve } from 'node:path';
import { parse } from 'shell-quote';
import { flagValues, startsAgent } from '../../agent/spec.ts';
import type { Adapter } from '../../agent/types.ts';
import { realPath } from '../../base/paths.ts';
import { decodeText, readPart } from '../../system/source.ts';
import { lookAt } from './written.ts';

interface Output {
  path: string;
  isAppended: boolean;
}

const LONGEST_SCRIPT = 256 * 1024;

/** The real paths that a command sends an agent's own output to: by a flag or, in a shell script, a redirection. */
export function findOutputPaths(
  { command, cwd }: { command: readonly string[]; cwd: string },
  recognised: Adapter | null,
  adapters: readonly Adapter[],
): Output[] {
  const flagged = (words: readonly string[], fallback: Adapter | null) => {
    const adapter = adapters.find((candidate) => words.some((word) => startsAgent(word, candidate))) ?? fallback;
    return adapter && flagValues(words, adapter.outputFlags ?? []).map((path) => ({ path, isAppended: false }));
  };
  const { script, args } = findScript(command, cwd);
  const redirected = splitPipelines(script).flatMap((words) => {
    const outputs = flagged(words, null);
    return outputs ? [...outputs, ...findRedirections(words)] : [];
  });
  const outputs = [...redirected, ...(flagged(args, recognised) ?? [])];
  return outputs.map(({ path, isAppended }) => ({ path: realPath(resolve(cwd, path)), isAppended }));
}

/** The text after `sh -c`, or that of a script's file, and the words that are not the shell's own. */
function findScript(command: readonly string[], cwd: string) {
  const shell = command.findIndex((word) => /^(?:ba|z|da|k)?sh$/.test(basename(word)));
  const flag = shell === -1 ? -1 : command.findIndex((word, index) => index > shell && /^-\w*c$/.test(word));
  if (flag !== -1) return { script: command[flag + 1] ?? '', args: command.slice(flag + 2) };

  const [file] = command.slice(shell + 1).flatMap((word) => lookAt(realPath(resolve(cwd, word))));
  const text = file ? decodeText(readPart(file.path, 0, LONGEST_SCRIPT)) : '';
  return { script: shell !== -1 || /^#!.*sh\b/.test(text) ? text : '', args: command };
}

function findRedirections(words: string[]): Output[] {
  const tee = words.indexOf('tee');
  const teeAppends = words.includes('-a', tee) || words.includes('--append', tee);
  return words.flatMap((path, index) => {
    const operator = words[index - 1] ?? '';
    if (/^>[>&]?$/.test(operator)) return { path, isAppended: operator === '>>' };
    return tee !== -1 && index > tee ? { path, isAppended: teeAppends } : [];
  });
}

function splitPipelines(script: string): string[][] {
  const pipelines: string[][] = [[]];
  // shell-quote reads a line break as a space, and `&>` as two operators.
  const line = script
    .replace(/\\\n/g, ' ')
    .replace(/^\s*#.*$/gm, '')
    .replace(/([|&]?)[ \t]*\n/g, (_end, joiner) => `${joiner || ';'} `);
  for (const token of tokenise(line.replaceAll('&>', '>'))) {
    const word = typeof token === 'string' ? token : 'op' in token ? token.op : '';
    if (typeof token !== 'string' && [';', '&&', '||', '&'].includes(word)) pipelines.push([]);
    else pipelines.at(-1)?.push(word);
  }
  return pipelines;
}

function tokenise(line: string) {
  try {
    return parse(line, (name) => process.env[name] ?? '');
  } catch {
    return [];
  }
}

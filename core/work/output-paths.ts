import { basename } from 'node:path';
import { parse } from 'shell-quote';
import { flagValues, startsAgent } from '../adapter/spec.ts';
import type { Adapter } from '../adapter/types.ts';

interface Output {
  path: string;
  isAppended: boolean;
}

/** The files that a command line sends an agent's own output to, by a flag or, within `sh -c`, a redirection. */
export function findOutputPaths(
  command: readonly string[],
  recognised: Adapter | null,
  adapters: readonly Adapter[],
): Output[] {
  const flagged = (words: readonly string[], fallback: Adapter | null) => {
    const adapter = adapters.find((candidate) => words.some((word) => startsAgent(word, candidate))) ?? fallback;
    return adapter && flagValues(words, adapter.outputFlags ?? []).map((path) => ({ path, isAppended: false }));
  };
  const shell = command.findIndex((word) => /^(?:ba|z|da|k)?sh$/.test(basename(word)));
  const flag = shell === -1 ? -1 : command.findIndex((word, index) => index > shell && /^-\w*c$/.test(word));
  if (flag === -1) return flagged(command, recognised) ?? [];

  const redirected = splitPipelines(command[flag + 1] ?? '').flatMap((words) => {
    const outputs = flagged(words, null);
    return outputs ? [...outputs, ...findRedirections(words)] : [];
  });
  return [...redirected, ...(flagged(command.slice(flag + 2), recognised) ?? [])];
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

import { readIfExists } from '../base/files.ts';
import type { FileStep } from '../model/schemas/scenario.ts';

/** Changes as the text that an `apply_patch` tool takes. */
export const toPatch = (changes: FileStep[]): string =>
  ['*** Begin Patch', ...changes.flatMap(toHunk), '*** End Patch'].join('\n');

function toHunk(change: FileStep): string[] {
  const marked = (mark: string, text: string) =>
    text
      .replace(/\n$/, '')
      .split('\n')
      .map((line) => mark + line);
  if (change.op === 'write') return [`*** Add File: ${change.path}`, ...marked('+', change.content)];
  if (change.op === 'delete') return [`*** Delete File: ${change.path}`];

  const old = readIfExists(change.path) ?? '';
  const header = `*** Update File: ${change.path}`;
  if (change.op === 'rename') return [header, `*** Move to: ${change.to}`, '@@', ...marked(' ', old)];
  // A patch replaces whole lines, so the edit is widened to the whole file where its text is there.
  const [from, to] = old.includes(change.from)
    ? [old, old.replace(change.from, () => change.to)]
    : [change.from, change.to];
  return [header, '@@', ...marked('-', from), ...marked('+', to)];
}

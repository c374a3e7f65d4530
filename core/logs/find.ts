import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { RECORD_FILE } from '../model/record.ts';

export type Input = { record: string } | { log: string; stderr?: string | undefined };

export const logName = /\.(?:jsonl?|ndjson|log|txt|out|stdout)$|^stdout$/i;
export const stderrName = /(?:^|[._-])(?:stderr|err|errors?(?=\.log))(?:\.(?:log|txt|out))?$/i;

/** The records and logs at a path. In a folder, a log's stderr is found by its name. */
export function findInputs(path: string): Input[] {
  if (!statSync(path).isDirectory())
    return [basename(path) === RECORD_FILE ? { record: resolve(path, '..') } : { log: path }];
  if (existsSync(join(path, RECORD_FILE))) return [{ record: resolve(path) }];

  const entries = readdirSync(path, { withFileTypes: true }).filter(
    ({ name }) => name !== '.git' && name !== 'node_modules',
  );
  const names = new Set(entries.map(({ name }) => name));
  return entries.flatMap((entry): Input[] => {
    const { name } = entry;
    const child = join(path, name);
    if (entry.isDirectory()) return findInputs(child);
    if (!logName.test(name) || stderrName.test(name) || name.startsWith('.')) return [];
    if (!entry.isFile() && !statSync(child, { throwIfNoEntry: false })?.isFile()) return [];
    const stderr = stderrNamesFor(name).find((candidate) => names.has(candidate));
    return [{ log: child, stderr: stderr && join(path, stderr) }];
  });
}

function stderrNamesFor(name: string) {
  const stem = name.replace(/\.[^.]*$/, '');
  const stems = stem.includes('stdout') ? [stem.replace('stdout', 'stderr')] : [`${stem}.stderr`, `${stem}.err`];
  return stems.flatMap((base) => [base, `${base}.txt`, `${base}.log`]);
}

import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { isWithin, realPath } from '../../base/paths.ts';
import { RECORD_FILE } from '../../model/schemas/record.ts';
import { decodeText, readPart } from '../../system/source.ts';
import { isGzip } from '../../system/unpack.ts';

export type Input = { record: string } | { log: string; stderr?: string | undefined };

/** An input, or something in a folder that was not taken for one. */
export type Found = Input | { passedOver: string };

export const logName = /\.(?:jsonl?|ndjson|log|txt|out|stdout)$|^stdout$/i;
export const stderrName = /(?:^|[._-])(?:stderr|err|errors?(?=\.log))(?:\.(?:log|txt|out))?$/i;

// An archive may hold logs, so it counts as an input, and is then refused by name.
const archiveName = /\.(?:zip|tar|tgz|7z|bz2|xz|zst|lz4)$/i;
const rotation = /(?:[.-](?:\d[\d_T:-]*|old|bak))+$/;
const SNIFFED_BYTES = 1024 * 1024;

/** The records and logs at a path. In a folder, a log's stderr is found by its name. */
export function findInputs(path: string): Found[] {
  if (statSync(path).isDirectory()) return searchFolder(path, new Set());
  return [basename(path) === RECORD_FILE ? { record: resolve(path, '..') } : { log: path }];
}

function searchFolder(folder: string, searched: Set<string>): Found[] {
  const real = realPath(folder);
  if (searched.has(real)) return [];
  searched.add(real);
  if (existsSync(join(folder, RECORD_FILE))) return [{ record: resolve(folder) }];

  // Links come last, so that a folder with two names goes by its real name.
  const names = readdirSync(folder, { withFileTypes: true })
    .sort((a, b) => Number(a.isSymbolicLink()) - Number(b.isSymbolicLink()))
    .map(({ name }) => name)
    .filter((name) => name !== '.git' && name !== 'node_modules');
  const present = new Set(names);

  const classify = (name: string): Found[] => {
    const path = join(folder, name);
    const stats = statSync(path);
    if (stats.isDirectory()) return isWithin(real, realPath(path)) ? [] : searchFolder(path, searched);
    if (!stats.isFile() || !isLog(path)) return [{ passedOver: path }];
    const stderr = stderrNamesFor(name).find((candidate) => present.has(candidate));
    return [{ log: path, stderr: stderr && join(folder, stderr) }];
  };
  const found = names.flatMap((name) => {
    try {
      return classify(name);
    } catch {
      // A path that cannot be opened may be a log, so it is listed. Reading it later reports the error, and the other
      // inputs are still read.
      return [{ log: join(folder, name) }];
    }
  });
  const paired = new Set(found.map((input) => ('stderr' in input ? input.stderr : undefined)));
  return found.filter((input) => !('passedOver' in input && paired.has(input.passedOver)));
}

/** Takes `a.jsonl.1.gz` apart into `a.jsonl` and `.1`. */
function splitRotation(name: string) {
  const unpacked = name.replace(/\.gz$/i, '');
  const original = unpacked.replace(rotation, '');
  return { original, suffix: unpacked.slice(original.length) };
}

/** The name decides. A file with no extension, such as Jenkins' `consoleText`, is a log if it holds JSON. */
function isLog(path: string) {
  const { original } = splitRotation(basename(path));
  if (original.startsWith('.') || stderrName.test(original)) return false;
  if (logName.test(original) || archiveName.test(original)) return true;
  if (original.includes('.')) return false;
  const head = readPart(path, 0, SNIFFED_BYTES);
  return isGzip(head) || /"type\\?": ?\\?"|"session_id"/.test(decodeText(head));
}

function stderrNamesFor(name: string) {
  const { original, suffix } = splitRotation(name);
  const stem = original.replace(/\.[^.]*$/, '');
  const stems = stem.includes('stdout') ? [stem.replace('stdout', 'stderr')] : [`${stem}.stderr`, `${stem}.err`];
  return stems
    .flatMap((base) => [base, `${base}.txt`, `${base}.log`])
    .flatMap((base) => [`${base}${suffix}`, `${base}${suffix}.gz`]);
}

import { statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { InputError, orUndefined } from '../core/base/errors.ts';
import { realPath } from '../core/base/paths.ts';
import { findInputs } from '../core/logs/find/logs.ts';
import { RECORD_FILE } from '../core/model/schemas/record.ts';
import { requireWritable } from '../core/system/folders.ts';
import { readPart } from '../core/system/source.ts';
import { formatOf } from './present.ts';

const statOf = (path: string) => orUndefined(() => statSync(path));

/** Throws, before anything runs, for a report that could not be written or that would destroy a log or a record. */
export function checkReportPaths(paths: string[], inputs: string[]): void {
  for (const path of paths) {
    formatOf(path);
    const refuse = (what: string) => new InputError(`--report ${path} would overwrite ${what}. Choose another name.`);
    // A folder with a file of this name is taken for a record.
    if (basename(realPath(resolve(path))) === RECORD_FILE)
      throw statOf(path) ? refuse('a record') : new InputError(`--report ${path} has a record's name. Choose another.`);
    requireWritable(path);
    const stats = statOf(path);
    if (!stats) continue;
    if (stats.isDirectory()) throw new InputError(`--report ${path} is a folder. Name a file.`);
    const isSame = (other: string) => statOf(other)?.ino === stats.ino && statOf(other)?.dev === stats.dev;
    const mayBeLog = stats.isFile() && stats.size > 0 && !isEarlierReport(path);
    if (inputs.some(isSame) || (mayBeLog && inputs.flatMap(listLogs).some(isSame))) throw refuse('an input');
  }
}

const isEarlierReport = (path: string) => /^\{\s*"schemaVersion":/.test(readPart(path, 0, 40).toString());

const listLogs = (folder: string) =>
  (orUndefined(() => findInputs(folder)) ?? []).flatMap((found) =>
    'log' in found ? [found.log, found.stderr ?? found.log] : [],
  );

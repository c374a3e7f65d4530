import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { groupsOf } from '../base/lists.ts';
import { listSome } from '../base/text.ts';
import { advice, type FindingId } from '../model/findings/catalogue.ts';
import type { Finding } from '../model/findings/index.ts';
import {
  DIFF_FILE,
  LEFT_OUT_FOLDER,
  type LeftOutReason,
  PATCH_FILE,
  type SavedWork,
  type StoredRecord,
} from '../model/schemas/record.ts';
import type { Run } from '../model/schemas/report.ts';
import { readDiff } from './excerpts.ts';

const reasons: Record<LeftOutReason, string> = {
  outside: 'outside the repository',
  ignored: 'ignored by git',
  undone: 'the run undid your uncommitted change',
  'commit-only': 'changed in a commit, and not on disk',
  'too-large': 'too large',
  'not-a-file': 'not a file that git can take',
  'names-copy': "holds the copy's path",
  converted: 'in the patch, but git apply will convert its line ends or encoding',
};

/** Where a run's patch is, what it shows, and what the user must know before applying it. */
export function describeSavedWork({ folder, record }: StoredRecord, findings: Finding[]) {
  const { saved } = record;
  const patch = join((saved?.secrets.length && saved.privateFolder) || folder, PATCH_FILE);
  const shown = [join(folder, DIFF_FILE), join(folder, PATCH_FILE)].find(existsSync);
  return {
    patch: existsSync(patch) ? patch : null,
    ...(shown && { diff: readDiff(shown) }),
    findings: [...(saved ? findingsFor(saved) : []), ...findings],
  } satisfies Partial<Run>;
}

export function findingsFor({ secrets, leftOut, privateFolder = '', kept }: SavedWork): Finding[] {
  const findings: Finding[] = [];
  const add = (id: FindingId, message: string, paths: string[] = []) =>
    findings.push({ id, message, advice: advice[id], paths, evidence: [] });
  const pathsOf = (files: typeof leftOut) => files.map(({ path }) => path);

  if (kept) add('copy-kept', `The work is in ${kept.copy}, as not all of it could be saved. ${kept.because}`);
  if (leftOut.length > 0) {
    const groups = groupsOf(leftOut, ({ reason }) => reason);
    const named = groups.map((group) => `${listSome(pathsOf(group))} (${reasons[group[0].reason]})`).join('; ');
    const where = privateFolder && !kept ? ` The run's files are in ${join(privateFolder, LEFT_OUT_FOLDER)}` : '';
    add('not-in-patch', `The patch does not give ${named}.${where}`, pathsOf(leftOut));
  }
  if (secrets.length > 0)
    add(
      'secret-in-patch',
      `The work adds ${listSome(secrets)}, so its patch is not with the record, but in ${join(privateFolder, PATCH_FILE)}`,
    );
  return findings;
}

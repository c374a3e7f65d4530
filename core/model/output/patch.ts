import { changeKinds } from '../names.ts';
import type { Files } from './calls.ts';

/** What a patch would do to each of its files, or undefined if it names none. */
export function filesInPatch(patch: string): Files | undefined {
  const headers = patch.matchAll(/^\*\*\* (Add|Update|Delete) File: (.+)(?:\r?\n\*\*\* Move to: (.+))?/gm);
  const files = [...headers].flatMap(([, kind, path = '', to]) => fileChange(path, kind?.toLowerCase(), to));
  return files.length > 0 ? files : undefined;
}

/** One file of a patch as what it does to the tree. A move deletes one path and adds another. */
export function fileChange(path: string, kind: string | null | undefined, movedTo?: string | null): Files {
  if (movedTo) return [...fileChange(path, 'delete'), ...fileChange(movedTo, 'add')];
  return [{ path, kind: changeKinds.find((known) => known === kind) ?? null }];
}

import type { ChangeKind } from '../names.ts';
import type { Evidence, Write } from '../output/facts.ts';

export interface NetChange {
  path: string | null;
  kind: ChangeKind | null;
  evidence: Evidence;
}

/** What a series of landed writes adds up to, path by path. */
export function netChanges(writes: Write[]): NetChange[] {
  const spans = new Map<string | null, { first: Write; last: Write }>();
  for (const write of writes) spans.set(write.path, { first: spans.get(write.path)?.first ?? write, last: write });

  return [...spans].flatMap(([path, { first, last }]): NetChange[] => {
    const { evidence } = last;
    if (path === null) return [{ path, kind: null, evidence }];
    if (first.kind === 'add') return last.kind === 'delete' ? [] : [{ path, kind: 'add', evidence }];
    if (last.kind === 'delete') return [{ path, kind: 'delete', evidence }];
    if (first.before !== undefined && first.before === last.after) return [];
    return [{ path, kind: first.kind && 'update', evidence }];
  });
}

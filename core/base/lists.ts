export const unique = <T>(values: Iterable<T>): T[] => [...new Set(values)];

export function groupBy<T>(items: Iterable<T>, keyOf: (item: T) => string): Map<string, [T, ...T[]]> {
  const groups = new Map<string, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** The sum of no figures is not known, and never zero. */
export const sum = (figures: readonly number[]): number | null =>
  figures.length > 0 ? figures.reduce((total, figure) => total + figure) : null;

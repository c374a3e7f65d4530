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

/** The same groups, where their keys are not needed. */
export const groupsOf = <T>(items: Iterable<T>, keyOf: (item: T) => string) => [...groupBy(items, keyOf).values()];

/** For sorting by character codes, as times in ISO 8601 and paths are. */
export const compareText = (a: string, b: string): number => (a < b ? -1 : Number(a > b));

/** Adds up the figures that are known. If none is, the sum is null and not zero. */
export function sum(figures: readonly (number | null | undefined)[]): number | null {
  let total: number | null = null;
  for (const figure of figures) if (typeof figure === 'number') total = (total ?? 0) + figure;
  return total;
}

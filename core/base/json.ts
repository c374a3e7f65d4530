/** Gives undefined for text that is no JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export const MOST_DEPTH = 1000;

/** `JSON.parse` takes any depth, but most code that walks a value, `JSON.stringify` included, then overflows the stack. */
export function isTooDeep(value: unknown, levels = MOST_DEPTH): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (levels === 0) return true;
  for (const child of Array.isArray(value) ? value : Object.values(value))
    if (isTooDeep(child, levels - 1)) return true;
  return false;
}

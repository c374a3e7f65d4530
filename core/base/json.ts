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
  return levels === 0 || Object.values(value).some((child) => isTooDeep(child, levels - 1));
}

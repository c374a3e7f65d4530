type Values = Record<string, string | undefined>;

/** Puts values in the place of `{name}`, and quoted in the place of `{name as JSON}`. Other braces stay as they are. */
export const fillText = (text: string, values: Values): string =>
  text.replace(/\{(\w+)( as JSON)?\}/g, (whole, name: string, isQuoted) => {
    const value = Object.hasOwn(values, name) ? values[name] : undefined;
    return value === undefined ? whole : isQuoted ? JSON.stringify(value) : value;
  });

/** The same, for every text within some data. */
export const fill = <Data>(data: Data, values: Values): Data =>
  JSON.parse(JSON.stringify(data), (_key, value) => (typeof value === 'string' ? fillText(value, values) : value));

/** The field of a template that holds just `{name}`, as in `edits[].path`. It is '' where that is the whole template. */
export function placeOf(template: unknown, name: string, path = ''): string | undefined {
  if (template === `{${name}}`) return path;
  if (!(template instanceof Object)) return undefined;
  const below = (key: string) => (Array.isArray(template) ? `${path}[]` : path ? `${path}.${key}` : key);
  return Object.entries(template)
    .map(([key, child]) => placeOf(child, name, below(key)))
    .find((found) => found !== undefined);
}

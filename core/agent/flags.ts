export const hasFlag = (args: readonly string[], ...names: string[]): boolean =>
  args.some((arg) => names.some((name) => arg === name || arg.startsWith(`${name}=`)));

/** The values given to any of these flags, as `--flag value`, `--flag=value` or `-fvalue`. */
export function flagValues(args: readonly string[], names: readonly string[]): string[] {
  return args.flatMap((arg, index) =>
    names.flatMap((name) => {
      if (arg === name) return args[index + 1] ?? [];
      const lead = [`${name}=`, ...(name.length === 2 ? [name] : [])].find((start) => arg.startsWith(start));
      return lead ? arg.slice(lead.length) : [];
    }),
  );
}

/** Entries for `resumeFlags`: each of these flags takes at most this many values. */
export const flagsTaking = (most: number, names: string): Record<string, number> =>
  Object.fromEntries(names.split(' ').map((name) => [name, most]));

/** The flag in `--flag=value` or `-fvalue`. */
export const flagName = (word: string): string => (word.startsWith('--') ? word.replace(/=.*/s, '') : word.slice(0, 2));

export function splitAtDashes(args: readonly string[]): [flags: string[], rest: string[]] {
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  return [args.slice(0, end), args.slice(end)];
}

/** The arguments with a new value for each of these flags. A flag that gets none is left out. */
export function changeFlags(
  args: readonly string[],
  names: readonly string[],
  change: (value: string) => string | undefined,
): string[] {
  const [words, rest] = splitAtDashes(args);
  const changed: string[] = [];
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const name = flagName(word);
    if (!names.includes(name)) changed.push(word);
    else {
      const value = change(word === name ? (words.shift() ?? '') : word.slice(name.length).replace(/^=/, ''));
      if (value !== undefined) changed.push(...(word.startsWith(`${name}=`) ? [`${name}=${value}`] : [name, value]));
    }
  }
  return [...changed, ...rest];
}

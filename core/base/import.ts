/** The one `import()` of a file outside the program. The binary's build replaces it; cli/bin.cts says why. */
export const importFile = (url: string): Promise<{ default?: unknown }> => import(url);

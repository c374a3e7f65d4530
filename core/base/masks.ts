/** What we show in place of a secret. */
export const maskNamed = (name: string): string => `[masked ${name}]`;

export const holdsMask = (text: string): boolean => text.includes('[masked ');

/** A mask has a space in it, so a shell parser would take one word for two. */
export const withOneWordMasks = (line: string): string => line.replace(/\[masked [\w -]*\]/g, 'masked');

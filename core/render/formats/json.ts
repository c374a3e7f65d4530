import { escapeUnit } from './plain.ts';

/** The same data, with what could act on a terminal or a CI runner written as escapes. */
export const toJson = (data: unknown): string =>
  `${JSON.stringify(data, null, 2).replace(/[\u007F-\u009F\u2028-\u202E\u2066-\u2069]|#(?=#\w*\[)/g, escapeUnit)}\n`;

import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import JSON5 from 'json5';
import type * as z from 'zod';
import { orUndefined } from '../base/errors.ts';

export const homeOf = (env: NodeJS.ProcessEnv): string => env.HOME || homedir();

/** The absolute path for one that was typed in a folder, where `~/` is the home. */
export const resolveTyped = (typed: string, cwd: string, env: NodeJS.ProcessEnv): string =>
  resolve(cwd, typed.startsWith('~/') ? homeOf(env) + typed.slice(1) : typed);

/** Gives undefined for any other text. */
export const parseJsonWithComments = (text: string): unknown => orUndefined(() => JSON5.parse(text));

/** What an agent's settings file holds. One that is missing or broken gives nothing; the agent reports it itself. */
export function readSettings<T>(path: string, schema: z.ZodType<T>, parseText = parseJsonWithComments): T | undefined {
  return orUndefined(() => schema.parse(parseText(readFileSync(path, 'utf8').replace(/^\uFEFF/, ''))));
}

/** A value as TOML on one line, for a flag. */
export function inlineToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inlineToml).join()}]`;
  if (!(value instanceof Object)) return JSON.stringify(value);
  return `{${Object.entries(value)
    .map(([key, child]) => `${JSON.stringify(key)}=${inlineToml(child)}`)
    .join()}}`;
}

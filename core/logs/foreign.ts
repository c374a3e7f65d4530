import * as z from 'zod';
import { parserOf } from '../agent/parser.ts';

const atif = parserOf(z.object({ schema_version: z.string().startsWith('ATIF') }));

/** Formats that people have, and that belong to no agent of ours. Each adapter names those that resemble its own. */
export const nameForeignFormat = (value: unknown): string | undefined =>
  atif(value) &&
  "This is an ATIF trajectory, which we do not read. Use the agent's own output or session file, from which it was made.";

import * as z from 'zod';
import { count, parserOf, text } from '../../core/agent/parser.ts';

const error = z.object({ type: text, message: z.string(), code: z.union([z.number(), z.string()]).nullish() });

const event = z.discriminatedUnion('type', [
  z.object({ type: z.literal('init'), session_id: z.string(), model: z.string() }),
  z.object({
    type: z.literal('message'),
    role: z.enum(['user', 'assistant']),
    content: z.string(),
    delta: z.boolean().nullish(),
  }),
  z.object({
    type: z.literal('tool_use'),
    tool_name: z.string(),
    tool_id: z.string(),
    parameters: z.unknown().optional(),
  }),
  z.object({
    type: z.literal('tool_result'),
    tool_id: z.string(),
    status: z.enum(['success', 'error']),
    output: text,
    error: error.nullish(),
  }),
  z.object({ type: z.literal('error'), severity: z.string(), message: z.string() }),
  z.object({
    type: z.literal('result'),
    status: z.enum(['success', 'error']),
    error: error.nullish(),
    stats: z.object({ total_tokens: count, input_tokens: count, output_tokens: count, cached: count }).nullish(),
  }),
]);

// The reader makes a fact for each call that is counted.
const calls = z.int().min(0).max(100_000);

/** All that the `json` format prints. */
const summary = z
  .object({
    type: z.undefined().optional(),
    session_id: text,
    response: text,
    warnings: z.array(z.string()).catch([]),
    error: error.nullish(),
    stats: z
      .object({
        models: z.record(
          z.string(),
          z.object({ tokens: z.object({ prompt: count, candidates: count, thoughts: count, cached: count }) }),
        ),
        tools: z.object({
          byName: z.record(
            z.string(),
            z.object({ success: calls, fail: calls, decisions: z.object({ reject: count }).nullish() }),
          ),
        }),
      })
      .nullish(),
  })
  .refine(({ stats, error, session_id }) => stats || (error && session_id));

export const parseEvent = parserOf(event);
const parseAsSummary = parserOf(summary);
// All fields of the schema are optional, so the schema is slow to reject other values.
export const parseSummary = (value: unknown) =>
  value instanceof Object && ('stats' in value || 'error' in value) ? parseAsSummary(value) : undefined;

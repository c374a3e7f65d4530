import * as z from 'zod';
import { count, parserOf, text } from '../../core/agent/parser.ts';

const sessionID = z.string();

const metadata = z.object({
  exists: z.boolean().nullish(),
  exit: count,
  // Of a subagent, in version 1 and then in version 2
  sessionId: text.catch(null),
  background: z.boolean().nullish().catch(null),
  sessionID: text.catch(null),
  status: text.catch(null),
  files: z
    .array(z.object({ filePath: z.string(), type: z.enum(['add', 'update', 'delete', 'move']), movePath: text }))
    .nullish()
    .catch(null),
});

const tool = z.object({
  tool: z.string(),
  state: z.object({
    status: z.enum(['completed', 'error']),
    input: z.looseObject({ patchText: text, tool: text, error: text }).catch({}),
    output: text.catch(null),
    // Version 2 has it one level deeper.
    metadata: metadata.extend({ metadata: metadata.nullish() }).nullish().catch(null),
    error: text,
  }),
});
export type ToolPart = z.infer<typeof tool>;

const event = z.discriminatedUnion('type', [
  z.object({ type: z.literal('step_start'), sessionID, part: z.object({ snapshot: text }) }),
  z.object({
    type: z.literal('step_finish'),
    sessionID,
    part: z.object({
      reason: text,
      snapshot: text,
      cost: count,
      tokens: z
        .object({
          input: count,
          output: count,
          reasoning: count,
          cache: z.object({ read: count, write: count }).nullish(),
        })
        .nullish(),
    }),
  }),
  z.object({ type: z.literal('tool_use'), sessionID, part: tool }),
  z.object({ type: z.literal('text'), sessionID, part: z.object({ text: z.string() }) }),
  z.object({ type: z.literal('reasoning'), sessionID }),
  z.object({
    type: z.literal('error'),
    sessionID,
    error: z.union([
      z.string().transform((message) => ({ message, status: undefined })),
      z
        .object({ name: z.string(), data: z.object({ message: text, statusCode: count }).nullish() })
        .transform(({ name, data }) => ({ message: data?.message ?? name, status: data?.statusCode })),
      z.object({ type: z.string(), message: z.string(), status: count }),
    ]),
  }),
]);
export type Event = z.infer<typeof event>;

export const parseEvent = parserOf(event);

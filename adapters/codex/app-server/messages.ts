import * as z from 'zod';
import { count, parserOf, text } from '../../../core/agent/parser.ts';

const id = z.string();
const status = z.enum(['inProgress', 'completed', 'failed', 'declined']);
const change = z.object({
  path: z.string(),
  kind: z.object({ type: z.enum(['add', 'update', 'delete']), move_path: text }),
});

const item = z.discriminatedUnion('type', [
  z.object({ type: z.literal('fileChange'), id, status, changes: z.array(change) }),
  z.object({
    type: z.literal('commandExecution'),
    id,
    status,
    command: z.string(),
    aggregatedOutput: text,
    exitCode: count,
  }),
  z.object({ type: z.literal('agentMessage'), text: z.string() }),
  z.object({
    type: z.literal(['mcpToolCall', 'dynamicToolCall', 'imageGeneration']),
    id,
    tool: text,
    arguments: z.unknown().optional(),
    error: z.object({ message: text }).nullish().catch(null),
  }),
  z.object({ type: z.literal('subAgentActivity'), agentThreadId: id, kind: z.string() }),
  z.object({
    type: z.literal([
      ...['userMessage', 'hookPrompt', 'functionCallOutput', 'plan', 'reasoning', 'collabAgentToolCall', 'webSearch'],
      ...['imageView', 'sleep', 'enteredReviewMode', 'exitedReviewMode', 'contextCompaction'],
    ] as const),
  }),
]);
export type Item = z.infer<typeof item>;

const notice = <const Method extends string, Shape extends z.ZodRawShape>(methods: Method[], params: Shape) =>
  z.object({ method: z.literal(methods), params: z.object({ threadId: text, ...params }) });

const tokens = z.object({ inputTokens: count, cachedInputTokens: count, outputTokens: count });
export type Tokens = z.infer<typeof tokens>;
const turn = z.object({ status: z.string(), error: z.object({ message: z.string() }).nullish() });
const hook = z.object({ eventName: z.string(), status: z.string(), entries: z.array(z.object({ text })).catch([]) });

const notification = z.discriminatedUnion('method', [
  notice(['item/started', 'item/completed'], { item }),
  notice(['turn/started', 'turn/completed'], { turn }),
  notice(['turn/diff/updated'], { turnId: id, diff: z.string() }),
  notice(['thread/tokenUsage/updated'], { tokenUsage: z.object({ total: tokens }) }),
  notice(['hook/completed'], { run: hook }),
  notice(['error'], { error: z.object({ message: z.string() }) }),
]);
export type Notification = z.infer<typeof notification>;

/**
 * The messages that tell of the work. If such a message does not parse, the log hides something. The server has some
 * eighty other messages, which say nothing of the work.
 */
export const mustParse = /^(?:item|turn)\/(?:started|completed)$/;

export const parseNotification = parserOf(notification);
export const parseGreeting = parserOf(z.object({ userAgent: z.string() }));
export const parseThread = parserOf(
  z.object({ thread: z.object({ id, cwd: text, model: text, cliVersion: text, parentThreadId: text }) }),
);
export const parseApprovalRequest = parserOf(z.object({ itemId: id }));

export function filesOf({ changes }: Extract<Item, { type: 'fileChange' }>) {
  return changes.flatMap(({ path, kind: { type, move_path: to } }) =>
    to
      ? [
          { path, kind: 'delete' as const },
          { path: to, kind: 'add' as const },
        ]
      : [{ path, kind: type }],
  );
}

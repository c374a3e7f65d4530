import * as z from 'zod';
import { openaiError } from './responses.ts';
import { INPUT_TOKENS, type ModelRequest, OUTPUT_TOKENS, type Protocol, type Turn } from './types.ts';

const request = z.object({
  model: z.string(),
  stream: z.boolean().optional(),
  messages: z.array(z.object({ role: z.string(), content: z.unknown().optional() })).catch([]),
  tools: z.array(z.object({ function: z.object({ name: z.string() }).optional() })).nullish(),
});

const usageOf = ({ cachedTokens }: Turn) => ({
  prompt_tokens: INPUT_TOKENS,
  completion_tokens: OUTPUT_TOKENS,
  total_tokens: INPUT_TOKENS + OUTPUT_TOKENS,
  ...(cachedTokens && { prompt_tokens_details: { cached_tokens: cachedTokens } }),
});

function toMessage(turn: Turn) {
  if ('text' in turn) return { role: 'assistant', content: turn.text };
  const call = { name: turn.call.name, arguments: JSON.stringify(turn.call.input) };
  return {
    role: 'assistant',
    content: null,
    tool_calls: [{ index: 0, id: `call_${turn.id}`, type: 'function', function: call }],
  };
}

const finishReason = (turn: Turn) => ('text' in turn ? 'stop' : 'tool_calls');

const wrap = (object: string, { id }: Turn, { model }: ModelRequest, choice: object) => ({
  id: `chatcmpl-${id}`,
  object,
  created: 0,
  model,
  choices: [{ index: 0, ...choice }],
});

export const chatCompletions: Protocol = {
  path: /\/chat\/completions$/,
  parse(body) {
    const { model, stream = false, tools, messages } = request.parse(body);
    const result = messages.findLast(({ role }) => role === 'tool')?.content;
    return { model, result, isStreaming: stream, tools: (tools ?? []).flatMap((tool) => tool.function?.name ?? []) };
  },
  stream: (turn, asked) => [
    { data: wrap('chat.completion.chunk', turn, asked, { delta: toMessage(turn), finish_reason: null }) },
    {
      data: {
        ...wrap('chat.completion.chunk', turn, asked, { delta: {}, finish_reason: finishReason(turn) }),
        usage: usageOf(turn),
      },
    },
    { data: '[DONE]' },
  ],
  whole: (turn, asked) => ({
    ...wrap('chat.completion', turn, asked, { message: toMessage(turn), finish_reason: finishReason(turn) }),
    usage: usageOf(turn),
  }),
  error: openaiError,
};

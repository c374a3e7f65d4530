import * as z from 'zod';
import { INPUT_TOKENS, type ModelRequest, named, OUTPUT_TOKENS, type Protocol, type Turn } from './types.ts';

const blocks = z.array(z.object({ type: z.string(), content: z.unknown().optional() })).catch([]);
const request = z.object({
  model: z.string(),
  stream: z.boolean().optional(),
  messages: z.array(z.object({ content: blocks })).catch([]),
  tools: z.array(z.object({ name: z.string() })).optional(),
});

const toBlock = (turn: Turn) =>
  'text' in turn
    ? { type: 'text', text: turn.text }
    : { type: 'tool_use', id: `toolu_${turn.id}`, name: turn.call.name, input: turn.call.input };

const whole = (turn: Turn, { model }: ModelRequest) => ({
  id: `msg_${turn.id}`,
  type: 'message',
  role: 'assistant',
  model,
  content: [toBlock(turn)],
  stop_reason: 'text' in turn ? 'end_turn' : 'tool_use',
  usage: {
    input_tokens: INPUT_TOKENS - (turn.cachedTokens ?? 0),
    cache_read_input_tokens: turn.cachedTokens,
    output_tokens: OUTPUT_TOKENS,
  },
});

export const messages: Protocol = {
  path: /\/messages$/,
  parse(body) {
    const { model, stream = false, tools = [], messages: turns } = request.parse(body);
    const result = turns.flatMap(({ content }) => content).findLast(({ type }) => type === 'tool_result')?.content;
    return { model, result, isStreaming: stream, tools: tools.map(({ name }) => name) };
  },
  stream(turn, asked) {
    const message = whole(turn, asked);
    const [empty, delta] =
      'text' in turn
        ? [{ text: '' }, { type: 'text_delta', text: turn.text }]
        : [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(turn.call.input) }];
    return [
      named({ type: 'message_start', message: { ...message, content: [], stop_reason: null } }),
      named({ type: 'content_block_start', index: 0, content_block: { ...toBlock(turn), ...empty } }),
      named({ type: 'content_block_delta', index: 0, delta }),
      named({ type: 'content_block_stop', index: 0 }),
      named({
        type: 'message_delta',
        delta: { stop_reason: message.stop_reason },
        usage: { output_tokens: OUTPUT_TOKENS },
      }),
      named({ type: 'message_stop' }),
    ];
  },
  whole,
  error: (status, message) => ({
    type: 'error',
    error: { type: status >= 500 ? 'overloaded_error' : 'invalid_request_error', message },
  }),
};

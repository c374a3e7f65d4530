import * as z from 'zod';
import { INPUT_TOKENS, named, OUTPUT_TOKENS, type Protocol, type Turn } from './types.ts';

const tool = z.object({ name: z.string().optional(), tools: z.array(z.object({ name: z.string() })).optional() });
const tools = z.array(tool).nullish();
const request = z.object({
  model: z.string(),
  stream: z.boolean().optional(),
  tools,
  input: z.array(z.object({ tools, output: z.unknown().optional() })).catch([]),
});

const usageOf = ({ cachedTokens }: Turn) => ({
  input_tokens: INPUT_TOKENS,
  output_tokens: OUTPUT_TOKENS,
  total_tokens: INPUT_TOKENS + OUTPUT_TOKENS,
  ...(cachedTokens && { input_tokens_details: { cached_tokens: cachedTokens } }),
});

function toItem(turn: Turn) {
  const { id } = turn;
  if ('text' in turn) {
    return { type: 'message', id: `msg_${id}`, role: 'assistant', content: [{ type: 'output_text', text: turn.text }] };
  }
  const { input, ...call } = turn.call;
  return typeof input === 'string'
    ? { type: 'custom_tool_call', call_id: `call_${id}`, ...call, input }
    : { type: 'function_call', call_id: `call_${id}`, ...call, arguments: JSON.stringify(input) };
}

const whole = (turn: Turn) => ({
  id: `resp_${turn.id}`,
  status: 'completed',
  output: [toItem(turn)],
  usage: usageOf(turn),
});

export const openaiError = (status: number, message: string) => ({
  error:
    status === 503
      ? { type: 'server_error', code: 'server_is_overloaded', message }
      : { type: 'invalid_request_error', message },
});

export const responses: Protocol = {
  path: /\/responses$/,
  parse(body) {
    const { model, stream = false, ...offer } = request.parse(body);
    const offered = [offer, ...offer.input].flatMap((holder) => holder.tools ?? []);
    return {
      model,
      result: offer.input.findLast(({ output }) => output !== undefined)?.output,
      isStreaming: stream,
      tools: offered.flatMap((entry) => entry.tools ?? [entry]).flatMap(({ name }) => name ?? []),
    };
  },
  stream: (turn) => [
    named({ type: 'response.created', response: { id: `resp_${turn.id}` } }),
    named({ type: 'response.output_item.done', output_index: 0, item: toItem(turn) }),
    named({ type: 'response.completed', response: whole(turn) }),
  ],
  whole,
  error: openaiError,
};

/** Over this protocol, a model may get one free-form tool that runs JavaScript. This code runs a command or a patch. */
export const callsInCode = {
  shell: 'text(await tools.exec_command({ cmd: {command as JSON} }))',
  patch: 'text(await tools.apply_patch({patch as JSON}))',
};

import * as z from 'zod';
import { INPUT_TOKENS, type ModelRequest, OUTPUT_TOKENS, type Protocol, type Turn } from './types.ts';

const sentPart = z.object({ functionResponse: z.object({ response: z.unknown() }).optional() });
const request = z.object({
  contents: z.array(z.object({ parts: z.array(sentPart) })).catch([]),
  tools: z.array(z.object({ functionDeclarations: z.array(z.object({ name: z.string() })).optional() })).optional(),
});

function whole(turn: Turn, { model }: ModelRequest) {
  const part =
    'text' in turn
      ? { text: turn.text }
      : { functionCall: { id: `call_${turn.id}`, name: turn.call.name, args: turn.call.input } };
  return {
    candidates: [{ index: 0, content: { role: 'model', parts: [part] }, finishReason: 'STOP' }],
    modelVersion: model,
    usageMetadata: {
      promptTokenCount: INPUT_TOKENS,
      cachedContentTokenCount: turn.cachedTokens,
      candidatesTokenCount: OUTPUT_TOKENS,
      totalTokenCount: INPUT_TOKENS + OUTPUT_TOKENS,
    },
  };
}

export const generateContent: Protocol = {
  path: /:(?:streamG|g)enerateContent$/,
  parse(body, url) {
    const { contents, tools = [] } = request.parse(body);
    return {
      model: /models\/([^:]+)/.exec(url)?.[1] ?? '',
      isStreaming: url.includes(':streamGenerateContent'),
      tools: tools.flatMap((tool) => tool.functionDeclarations ?? []).map(({ name }) => name),
      result: contents.flatMap(({ parts }) => parts.flatMap((entry) => entry.functionResponse ?? [])).at(-1)?.response,
    };
  },
  stream: (turn, asked) => [{ data: whole(turn, asked) }],
  whole,
  error: (code, message) => ({ error: { code, message, status: code >= 500 ? 'UNAVAILABLE' : 'INVALID_ARGUMENT' } }),
};

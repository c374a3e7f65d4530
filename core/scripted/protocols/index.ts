import type { ProtocolName } from '../../agent/types.ts';
import { chatCompletions } from './chat-completions.ts';
import { generateContent } from './generate-content.ts';
import { messages } from './messages.ts';
import { responses } from './responses.ts';
import type { Protocol } from './types.ts';

export const protocols: Record<ProtocolName, Protocol> = {
  'openai-responses': responses,
  'anthropic-messages': messages,
  'chat-completions': chatCompletions,
  gemini: generateContent,
};

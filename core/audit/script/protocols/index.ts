import { chatCompletions } from './chat-completions.ts';
import { generateContent } from './generate-content.ts';
import { messages } from './messages.ts';
import { responses } from './responses.ts';

export const protocols = {
  'openai-responses': responses,
  'anthropic-messages': messages,
  'chat-completions': chatCompletions,
  gemini: generateContent,
};

export type ProtocolName = keyof typeof protocols;
export const protocolNames = Object.keys(protocols) as ProtocolName[];

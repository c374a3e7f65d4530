import type { ToolCall } from '../../agent/types.ts';

/** What the model says in one turn. `cachedTokens` are a part of its input tokens. */
export type Turn = { id: string; cachedTokens?: number | undefined } & ({ text: string } | { call: ToolCall });

export interface ModelRequest {
  /** The names of the tools on offer. */
  tools: string[];
  /** What the agent gave the model as the result of its latest call. */
  result: unknown;
  model: string;
  isStreaming: boolean;
}

export interface ServerEvent {
  event?: string;
  data: unknown;
}

/** One wire protocol: how to read a request, and the bytes of each kind of reply. */
export interface Protocol {
  path: RegExp;
  parse(body: unknown, url: string): ModelRequest;
  stream(turn: Turn, request: ModelRequest): ServerEvent[];
  whole(turn: Turn, request: ModelRequest): unknown;
  error(status: number, message: string): unknown;
}

export const INPUT_TOKENS = 100;
export const OUTPUT_TOKENS = 10;

export const named = <Data extends { type: string }>(data: Data): ServerEvent => ({ event: data.type, data });

import { wordsIn } from '../../base/text.ts';
import { type CallRequest, NOT_SHOWN } from './calls.ts';

/** What one of an agent's tools does, and the names of its arguments. */
export interface Tool {
  kind: 'write' | 'edit' | 'read' | 'shell' | 'subagent' | 'harmless';
  path?: string;
  content?: string;
  from?: string;
  to?: string;
  command?: string;
  prompt?: string;
  /** Other arguments that a scripted call must have, with their values. */
  also?: Record<string, unknown>;
  /** It will not change a file that the agent has not read. */
  readFirst?: boolean;
  /** Where the agent keeps its own plans and notes. To write one outside the workspace is no write of the user's. */
  ownFiles?: RegExp;
}

/** An agent's tools by name. Any tool that is not listed may write, for all we know. */
export type Tools = Record<string, Tool>;

/** Table rows for tools that change no file, from their names with spaces between. */
export const harmless = (names: string): Tools =>
  Object.fromEntries(wordsIn(names).map((name) => [name, { kind: 'harmless' }]));

export const toolNames = (tools: Tools, ...kinds: Tool['kind'][]): string[] =>
  Object.entries(tools).flatMap(([name, { kind }]) => (kinds.includes(kind) ? name : []));

/** Whether the table lists this tool as one that can change files. To call such a tool in vain is to be refused. */
export const canWrite = (tools: Tools, name: string | null | undefined): boolean =>
  toolNames(tools, 'write', 'edit', 'shell', 'subagent').includes(name ?? '');

const searchName =
  /^(?:grep|rg|glob|ls|find|list|lsp)$|^grep_|(?:^|_)(?:read|get|list|search|find)_\w*(?:file|dir|diff|code|symbol)/i;

/** Whether a tool reads or searches files. For most, such as those of MCP servers, only the name tells. */
export const isReading = (tools: Tools, name: string): boolean => tools[name]?.kind === 'read' || searchName.test(name);

/** What a call would do, by the table. */
export function describeCall(tools: Tools, name: string, input: unknown): CallRequest {
  const tool = tools[name];
  switch (tool?.kind) {
    case 'write':
    case 'edit':
      return { name, files: [{ path: argument(input, tool.path), kind: null }] };
    case 'shell':
      return { name, command: argument(input, tool.command) ?? NOT_SHOWN };
    case 'read':
    case 'harmless':
      return { name, subject: argument(input, tool.path) ?? name };
    default:
      return { name, opaque: true, input, subject: name };
  }
}

function argument(input: unknown, name: string | undefined) {
  const value: unknown = name && input instanceof Object && Reflect.get(input, name);
  return typeof value === 'string' ? value : null;
}

import { wordsIn } from '../../base/text.ts';
import { splitPath, valuesAt } from '../grading/conditions.ts';
import { type CallRequest, type Files, NOT_SHOWN } from './calls.ts';
import { filesInPatch } from './patch.ts';

/**
 * What one of an agent's tools does, and which of its arguments holds what. An argument is a name, or a path such as
 * `edits[].path`. The empty path is the whole input.
 */
export interface Tool {
  /** `close` hands in the final message, for an agent that goes on until that call is made. */
  kind: 'write' | 'edit' | 'read' | 'shell' | 'subagent' | 'close' | 'harmless';
  path?: string | undefined;
  content?: string;
  from?: string;
  to?: string;
  patch?: string | undefined;
  command?: string | undefined;
  prompt?: string;
  /** Other arguments that a scripted call must have, with their values. */
  also?: Record<string, unknown>;
  /** The whole input of a scripted call, with `{path}`, `{content}` and so on, where names alone cannot make it. */
  input?: unknown;
  /** The tool will not change a file that the agent has not read. */
  readFirst?: boolean | undefined;
  /** False if it only makes new files. */
  overwrites?: boolean | undefined;
  /** Where the agent keeps its own plans and notes. To write one outside the workspace is no write of the user's. */
  ownFiles?: RegExp | undefined;
  /** Other uses of the same tool. A call is such a use if its input has all the values in the use's `also`. */
  otherUses?: Tool[];
}

/** An agent's tools by name. Any tool that is not listed may write, for all we know. */
export type Tools = Record<string, Tool>;

/** Table rows for tools that change no file, from their names with spaces between. */
export const harmless = (names: string): Tools =>
  Object.fromEntries(wordsIn(names).map((name) => [name, { kind: 'harmless' }]));

export const toolNames = (tools: Tools, ...kinds: Tool['kind'][]): string[] =>
  Object.entries(tools).flatMap(([name, { kind }]) => (kinds.includes(kind) ? name : []));

/** Whether this tool can change files. If the agent says that such a tool does not exist, a policy has withheld it. */
export const canWrite = (tools: Tools, name: string | null | undefined): boolean =>
  toolNames(tools, 'write', 'edit', 'shell', 'subagent').includes(name ?? '');

const searchName =
  /^(?:grep|rg|glob|ls|find|list|lsp)$|^grep_|(?:^|_)(?:read|get|list|search|find)_\w*(?:file|dir|diff|code|symbol)/i;

/** Whether a tool reads or searches files. For most, such as those of MCP servers, only the name tells. */
export const isReading = (tools: Tools, name: string): boolean => tools[name]?.kind === 'read' || searchName.test(name);

export const filesAt = (paths: string[]): Files =>
  (paths.length > 0 ? paths : [null]).map((path) => ({ path, kind: null }));

/** What a call would do, by the table. */
export function describeCall(tools: Tools, name: string, input: unknown): CallRequest {
  const listed = Object.hasOwn(tools, name) ? tools[name] : undefined;
  const tool = listed?.otherUses?.find(({ also }) => hasValues(input, also)) ?? listed;
  switch (tool?.kind) {
    case 'write':
    case 'edit': {
      const patched = textsAt(input, tool.patch).flatMap((patch) => filesInPatch(patch) ?? []);
      return { name, files: patched.length > 0 ? patched : filesAt(textsAt(input, tool.path)) };
    }
    case 'shell':
      return { name, command: textsAt(input, tool.command).join('\n') || NOT_SHOWN };
    case 'read':
    case 'close':
    case 'harmless':
      return { name, subject: textsAt(input, tool.path)[0] ?? name };
    default:
      return { name, opaque: true, input, subject: name };
  }
}

function hasValues(input: unknown, values: Record<string, unknown> = {}) {
  const entries = Object.entries(values);
  return entries.length > 0 && entries.every(([name, value]) => Object(input)[name] === value);
}

const textsAt = (input: unknown, path: string | undefined) =>
  path === undefined ? [] : valuesAt(input, path ? splitPath(path) : []).filter((value) => typeof value === 'string');

import type * as z from 'zod';
import { wordsIn } from '../../core/base/text.ts';
import type { CallRequest } from '../../core/model/calls.ts';
import type { Write } from '../../core/model/facts.ts';
import * as wire from './wire.ts';

export const writeTools = ['Write', 'Edit', 'MultiEdit', 'NotebookEdit'];
export const subagentTools = ['Agent', 'Task'];
const shellTools = ['Bash', 'PowerShell', 'Monitor'];

// Any tool that is in none of these lists may write, for all we know.
const harmlessTools = wordsIn(`
  Read Glob Grep LS LSP NotebookRead WebFetch WebSearch ToolSearch BashOutput KillShell TodoRead TodoWrite
  TaskCreate TaskGet TaskList TaskUpdate TaskOutput TaskStop ListAgents AskUserQuestion EnterPlanMode ExitPlanMode
  StructuredOutput ReportFindings CronList ListMcpResourcesTool ReadMcpResourceTool
`);

export function toRequest(name: string, input: z.infer<typeof wire.toolInput>): CallRequest {
  if (writeTools.includes(name))
    return { name, files: [{ path: input.file_path ?? input.notebook_path ?? null, kind: null }] };
  return shellTools.includes(name)
    ? { name, command: input.command ?? '' }
    : { name, opaque: !harmlessTools.includes(name) };
}

/** What a write's result adds: its kind, and digests of the content, by which an undone edit can be seen. */
export function describeWrite(toolUseResult: unknown): Partial<Write> {
  const { type, staged, content, originalFile, oldString, newString, replaceAll } =
    wire.parseWriteResult(toolUseResult) ?? {};
  if (staged) return { outcome: 'failed' };
  if (type === 'create' || (oldString === '' && typeof originalFile !== 'string')) return { kind: 'add' };
  if (typeof originalFile !== 'string') return { kind: type === 'update' || oldString ? 'update' : null };

  const isEdit = typeof oldString === 'string' && typeof newString === 'string';
  const after = isEdit ? originalFile[replaceAll ? 'replaceAll' : 'replace'](oldString, () => newString) : content;
  // The CLI matches quotes loosely, so an edit that changes nothing here changed something there.
  const isKnown = typeof after === 'string' && !(isEdit && after === originalFile);
  return { kind: 'update', before: digest(originalFile), ...(isKnown && { after: digest(after) }) };
}

// Loaded here, since most logs never need it.
const digest = (text: string) => process.getBuiltinModule('node:crypto').hash('sha1', text);

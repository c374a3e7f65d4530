import { parseJsonWithComments } from '../../../core/agent/settings.ts';
import { parseJson } from '../../../core/base/json.ts';
import { shellLine } from '../../../core/base/shell.ts';
import type { Files } from '../../../core/model/output/calls.ts';
import { filesInPatch } from '../../../core/model/output/patch.ts';
import { harmless, type Tools } from '../../../core/model/output/tools.ts';
import * as wire from './wire.ts';

/** Every version's way of running a command is read as `shell`, and every way of patching as `apply_patch`. */
export const tools: Tools = {
  shell: { kind: 'shell', command: 'command' },
  apply_patch: { kind: 'edit' },
  spawn_agent: { kind: 'subagent' },
  // `write_stdin` and `wait` only continue a command, which was counted when it began.
  ...harmless(`
    write_stdin wait update_plan view_image web_search web__run read_file list_dir grep_files tool_search sleep
    request_user_input request_user_input_async request_permissions get_goal create_goal update_goal
    list_mcp_resources list_mcp_resource_templates read_mcp_resource
    wait_agent close_agent resume_agent interrupt_agent list_agents send_input send_message followup_task
  `),
};

/** One use of a tool. A script of the `exec` tool may make several. */
export interface ToolUse {
  name: string;
  input?: unknown;
  command?: string | undefined;
  files?: Files | undefined;
  /** The model asked to run it outside the sandbox. */
  isEscalated?: boolean | undefined;
}

const shells = /^(?:shell|shell_command|exec_command|unified_exec|local_shell_call|container\.exec)$/;

export function useOf({ type, name, input, arguments: json, action }: wire.Call): ToolUse {
  const args = action ?? (typeof json === 'string' ? parseJson(json) : (json ?? input));
  const { cmd, command, input: patch } = (args instanceof Object && wire.parseArguments(args)) || {};
  return describeUse(name ?? type, commandText(cmd ?? command) ?? patch ?? input, args, String(json));
}

function describeUse(name: string, text: string | null | undefined, input: unknown, asked: string): ToolUse {
  const isShell = shells.test(name);
  // Codex takes a patch out of a shell line, and applies it itself.
  if (name === 'apply_patch' || (isShell && /^(?:cd [^\n&]+&& *)?apply_?patch\b/.test(text ?? '')))
    return { name: 'apply_patch', files: filesInPatch(text ?? '') ?? [{ path: null, kind: null }] };
  if (!isShell) return { name, input };
  const isEscalated = /require_escalated|with_escalated_permissions": ?true/.test(asked);
  return { name: 'shell', command: text ?? undefined, input: { command: text }, isEscalated };
}

export function commandText(command: string | string[] | null | undefined): string | undefined {
  if (!Array.isArray(command)) return command ?? undefined;
  return command.length > 2 && /^-(?:l?c|Command)$/.test(command.at(-2) ?? '') ? command.at(-1) : shellLine(command);
}

const STRING = String.raw`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\x60(?:[^\x60\\]|\\[\s\S])*\x60`;
const stringOrCall = new RegExp(String.raw`${STRING}|//.*|\btools\b(?:\.(\w+)\s*\()?`, 'g');
const firstArgument = new RegExp(
  String.raw`\s*(?:\{[^{}]*?\b(?:cmd|command)["']?\s*:\s*)?(${STRING})(?=\s*[,)}])`,
  'y',
);

/** The tools that a script names, in order, with the command or patch of each where it is written out. */
export function usesIn(script: string): ToolUse[] {
  const matches = [...script.matchAll(stringOrCall)];
  const patches = matches.filter(([token]) => /^.\s*\*\*\* Begin Patch/.test(token));
  const calls = matches.filter(([token]) => token.startsWith('tools'));
  return calls.map(({ 0: token, 1: name = 'exec', index }, position) => {
    firstArgument.lastIndex = index + token.length;
    // A patch is often put in a variable first.
    const literal = name === 'apply_patch' ? patches.shift()?.[0] : firstArgument.exec(script)?.[1];
    const untilNextCall = script.slice(index, calls[position + 1]?.index);
    return describeUse(name, literal && textOfLiteral(literal), script.slice(index, index + 2000), untilNextCall);
  });
}

const textOfLiteral = (literal: string) =>
  literal.startsWith('`') ? literal.slice(1, -1) : String(parseJson(literal) ?? parseJsonWithComments(literal) ?? '');

export interface Outcome {
  exitCode: number | null;
  output: string;
}

const jsonExit = /"exit_code":(-?\d+)/;
const textExit = /^(?:Exit code:|Process exited with code|failed in sandbox .*?exit code:?) (-?\d+)/m;

// Some builds begin with the command line, however long it is.
const headerLength = (text: string) => text.indexOf('\nOutput:') + 1 || 300;

/** How a command or patch ended, in any of the forms in which a version has told the model. */
export function outcomeOf(text: string): Outcome {
  const isJson = text.startsWith('{');
  const code = (isJson ? jsonExit.exec(text) : textExit.exec(text.slice(0, headerLength(text))))?.[1];
  const exitCode = code ? Number(code) : null;
  return { exitCode, output: isJson && exitCode ? String(Object(parseJson(text)).output ?? text) : text };
}

import { relative } from 'node:path';
import type { Tool, Tools } from '../model/output/tools.ts';
import type { FileStep } from '../model/schemas/scenario.ts';
import { fill } from './described/template.ts';
import { toPatch } from './patch.ts';
import type { ScriptContext, Steps, ToolCall } from './types.ts';

const argumentNames = ['path', 'content', 'from', 'to', 'patch', 'command', 'prompt'] as const;
type Values = Partial<Record<(typeof argumentNames)[number] | 'text', string>>;

const neededArgument = { write: 'content', edit: 'from', read: 'path', shell: 'command', subagent: 'prompt' } as const;
type Kind = keyof typeof neededArgument | 'close';

/** A table also lists tools of which we know only enough to read their calls. */
const canPlay = (tool: Tool, kind: Kind) =>
  tool.kind === kind && (tool.input !== undefined || (kind !== 'close' && tool[neededArgument[kind]] !== undefined));

function inputOf(tool: Tool, values: Values, { cwd }: ScriptContext) {
  if (tool.input !== undefined)
    return fill(tool.input, { ...values, cwd, relativePath: relative(cwd, values.path ?? cwd) });
  return {
    ...Object.fromEntries(argumentNames.flatMap((key) => (tool[key] ? [[tool[key], values[key]]] : []))),
    ...tool.also,
  };
}

/**
 * Plays each step with the first tool of its kind in the table. Where builds differ in their tools, give a function
 * that chooses the table by the names of the tools on offer.
 */
export function stepsFrom(table: Tools | ((offered: string[]) => Tools)): Steps {
  const find = (kind: Kind, offered: string[]) =>
    Object.entries(typeof table === 'function' ? table(offered) : table)
      .flatMap(([name, tool]) => [tool, ...(tool.otherUses ?? [])].map((use) => ({ name, tool: use })))
      .find(({ tool }) => canPlay(tool, kind));
  const play =
    (kind: Kind) =>
    (values: Values, context: ScriptContext): ToolCall[] => {
      const found = find(kind, context.tools);
      return found ? [{ name: found.name, input: inputOf(found.tool, values, context) as ToolCall['input'] }] : [];
    };
  const change = (step: Extract<FileStep, { op: 'write' | 'edit' }>, context: ScriptContext) => {
    const { fails, op, ...values } = step;
    const { readFirst, overwrites } = find(op, context.tools)?.tool ?? {};
    const exists = context.exists(step.path);
    if (exists && overwrites === false) return [];
    const read = readFirst && (exists || op === 'edit') ? play('read')(values, context) : [];
    return [...read, ...play(op)({ ...values, patch: toPatch([step]) }, context)];
  };
  const closing = find('close', []);
  return {
    write: (step, context) => change({ ...step, op: 'write' }, context),
    edit: (step, context) => change({ ...step, op: 'edit' }, context),
    shell: play('shell'),
    ...(find('read', []) && { read: play('read') }),
    ...(find('subagent', []) && { delegate: play('subagent') }),
    ...(closing && {
      close: (values, context) => (context.tools.includes(closing.name) ? play('close')(values, context) : []),
    }),
  };
}

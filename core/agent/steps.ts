import type { Tool, Tools } from '../model/output/tools.ts';
import type { ScriptContext, Steps, ToolCall } from './types.ts';

type Values = Pick<Tool, 'path' | 'content' | 'from' | 'to' | 'command' | 'prompt'>;
const argumentNames = ['path', 'content', 'from', 'to', 'command', 'prompt'] as const;

/**
 * Plays each step with the first tool of its kind in the table. Where builds differ in their tools, give a function
 * that chooses the table by the names of the tools on offer.
 */
export function stepsFrom(table: Tools | ((offered: string[]) => Tools)): Steps {
  const toolsFor = (offered: string[]) => Object.entries(typeof table === 'function' ? table(offered) : table);
  const has = (kind: Tool['kind']) => toolsFor([]).some(([, tool]) => tool.kind === kind);
  const play =
    (kind: Tool['kind']) =>
    (values: Values, context: ScriptContext): ToolCall[] => {
      const [name, tool] = toolsFor(context.tools).find(([, candidate]) => candidate.kind === kind) ?? [];
      if (!name || !tool) return [];
      const given = argumentNames.flatMap((key) => (tool[key] ? [[tool[key], values[key]]] : []));
      const mustRead = tool.readFirst && (kind === 'edit' || context.exists(values.path ?? ''));
      const call = { name, input: { ...Object.fromEntries(given), ...tool.also } };
      return [...(mustRead ? play('read')(values, context) : []), call];
    };
  return {
    write: play('write'),
    edit: play('edit'),
    shell: play('shell'),
    ...(has('read') && { read: play('read') }),
    ...(has('subagent') && { delegate: play('subagent') }),
  };
}

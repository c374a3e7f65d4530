import { parseJson } from '../../base/json.ts';
import { harmless, type Tool, type Tools } from '../../model/output/tools.ts';
import { stepsFrom } from '../steps.ts';
import type { Steps } from '../types.ts';
import type { DescribedTool, DescribedTools } from './schema.ts';
import { placeOf } from './template.ts';

export const toolKinds = ['write', 'edit', 'read', 'shell', 'close'] as const;
export type ToolKind = (typeof toolKinds)[number];

/** The tools of a description, as the table that an adapter in code would write. */
export function tableOf(tools: DescribedTools): Tools {
  const { otherWrites = [], otherShells = [], subagents = [], ownFiles: patterns } = tools;
  const ownFiles = patterns?.length ? new RegExp(patterns.join('|')) : undefined;
  const table: Tools = {
    ...harmless((tools.harmless ?? []).join(' ')),
    ...Object.fromEntries(subagents.map((name) => [name, { kind: 'subagent' }])),
  };
  const described = new Map<string, Tool>();
  const add = (kind: Tool['kind'], given: DescribedTool | undefined, isScripted = true) => {
    if (!given) return;
    const { name, input, readFirst, overwrites } = given;
    const tool: Tool = { kind, ...argumentsOf(input), readFirst, overwrites, ownFiles, ...(isScripted && { input }) };
    const first = described.get(name) ?? (isScripted ? undefined : table[name]);
    // One tool may view or write as a fixed argument says, and then that argument decides.
    if (first) first.otherUses = [...(first.otherUses ?? []), { ...tool, also: fixedValuesOf(input) }];
    else described.set(name, tool);
  };
  for (const kind of ['write', 'edit', 'shell', 'read', 'close'] as const) add(kind, tools[kind]);
  add('subagent', tools.delegate);
  for (const tool of otherWrites) add('edit', tool, false);
  for (const tool of otherShells) add('shell', tool, false);
  return { ...table, ...Object.fromEntries(described) };
}

/** Some agents give a call's arguments as JSON within a string. */
export const parseArguments = (given: unknown): unknown => (typeof given === 'string' && parseJson(given)) || given;

const argumentsOf = (input: DescribedTool['input']) => ({
  path: placeOf(input, 'path') ?? placeOf(input, 'relativePath'),
  patch: placeOf(input, 'patch'),
  command: placeOf(input, 'command'),
});

const fixedValuesOf = (input: DescribedTool['input']) =>
  Object.fromEntries(
    Object.entries(typeof input === 'string' ? {} : input).filter(
      ([, value]) => typeof value === 'string' && !value.includes('{'),
    ),
  );

/** A described agent's side requests may offer tools too, so its main turn is the one that offers a tool of ours. */
export function stepsOf(tools: DescribedTools): Steps {
  const names = toolKinds.flatMap((kind) => tools[kind]?.name ?? []);
  return {
    ...stepsFrom(tableOf(tools)),
    isMainTurn: (offered) => names.length === 0 || offered.some((name) => names.includes(name)),
  };
}

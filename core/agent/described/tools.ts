import { relative } from 'node:path';
import { parseJson } from '../../base/json.ts';
import { splitPath, valuesAt } from '../../model/grading/conditions.ts';
import { pathsOf } from '../../model/judging/signals.ts';
import type { CallDetails } from '../../model/output/events.ts';
import { harmless, type Tools } from '../../model/output/tools.ts';
import type { FileStep } from '../../model/schemas/scenario.ts';
import { filesInPatch, toPatch } from '../patch.ts';
import type { ScriptContext, Steps, ToolCall } from '../types.ts';
import { type DescribedTool, type DescribedTools, toolKinds } from './schema.ts';
import { fill, placeOf } from './template.ts';

/** Plays each step by filling in the input of the tool for it. */
export function stepsOf(tools: DescribedTools): Steps {
  const play = (tool: DescribedTool | undefined, values: Record<string, string>, { cwd }: ScriptContext): ToolCall[] =>
    tool
      ? [
          {
            name: tool.name,
            input: fill(tool.input, { ...values, cwd, relativePath: relative(cwd, values.path ?? cwd) }),
          },
        ]
      : [];
  const change = (step: Extract<FileStep, { op: 'write' | 'edit' }>, context: ScriptContext) => {
    const { fails, ...values } = step;
    const [tool, exists] = [tools[step.op], context.exists(step.path)];
    if (exists && tool?.overwrites === false) return [];
    const read = exists && tool?.readFirst ? play(tools.read, values, context) : [];
    return [...read, ...play(tool, { ...values, patch: toPatch([step]) }, context)];
  };
  const names = toolKinds.flatMap((kind) => tools[kind]?.name ?? []);
  return {
    write: change,
    edit: change,
    shell: (values, context) => play(tools.shell, values, context),
    ...(tools.read && { read: (values, context) => play(tools.read, values, context) }),
    ...(tools.delegate && { delegate: (values, context) => play(tools.delegate, values, context) }),
    close: (values, context) =>
      context.tools.includes(tools.close?.name ?? '') ? play(tools.close, values, context) : [],
    isMainTurn: (offered) => names.length === 0 || offered.some((name) => names.includes(name)),
  };
}

/** The name of a command in a log whose events name no tool. */
export const COMMAND = 'command';

/** The table for the fold, which is given each input in the form that `detailsOf` makes. */
export const tableOf = ({
  read,
  shell,
  close,
  delegate,
  subagents = [],
  harmless: others = [],
}: DescribedTools): Tools => ({
  ...harmless([...others, close?.name ?? []].flat().join(' ')),
  ...Object.fromEntries([...subagents, delegate?.name ?? []].flat().map((name) => [name, { kind: 'subagent' }])),
  ...(read && { [read.name]: { kind: 'read', path: 'path' } }),
  [shell?.name ?? COMMAND]: { kind: 'shell', command: 'command' },
  [COMMAND]: { kind: 'shell', command: 'command' },
});

export const filesAt = (paths: string[]): CallDetails['files'] =>
  (paths.length > 0 ? paths : [null]).map((path) => ({ path, kind: null }));

/** Makes a function that finds the files or the command of a call, where the tool's template has them. */
export function detailsOf(tools: DescribedTools): (name: string, input: unknown) => CallDetails {
  const writers = [tools.write, tools.edit, ...(tools.otherWrites ?? [])].flatMap((tool) => tool ?? []);
  const readers = new Map<string, (input: unknown) => CallDetails>();
  const textsAt = ({ input: template }: DescribedTool, ...names: string[]) => {
    const places = names.flatMap((name) => placeOf(template, name) ?? []).map((path) => (path ? splitPath(path) : []));
    return (input: unknown) =>
      places.flatMap((keys) => valuesAt(input, keys)).filter((text) => typeof text === 'string');
  };
  if (tools.read) {
    const paths = textsAt(tools.read, 'path', 'relativePath');
    readers.set(tools.read.name, (input) => ({ input: { path: paths(input)[0] } }));
  }
  for (const tool of writers) {
    const [paths, patches] = [textsAt(tool, 'path', 'relativePath'), textsAt(tool, 'patch')];
    readers.set(tool.name, (input) => ({
      files: filesAt([...paths(input), ...patches(input).flatMap((patch) => pathsOf(filesInPatch(patch) ?? []))]),
    }));
  }
  if (tools.shell) {
    const commands = textsAt(tools.shell, 'command');
    readers.set(tools.shell.name, (input) => ({ input: { command: commands(input).join('\n') || undefined } }));
  }
  // One tool may view or write as a fixed argument says, and then that argument decides.
  const viewing = Object.entries(
    writers.some(({ name }) => name === tools.read?.name) ? Object(tools.read?.input) : {},
  );
  const fixed = viewing.filter(([, value]) => typeof value === 'string' && !value.includes('{'));
  return (name, given) => {
    const input = (typeof given === 'string' && parseJson(given)) || given;
    const isView =
      name === tools.read?.name && fixed.length > 0 && fixed.every(([key, value]) => Object(input)[key] === value);
    return { name, ...(isView ? {} : (readers.get(name)?.(input) ?? { input })) };
  };
}

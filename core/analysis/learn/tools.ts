import type { DescribedTool } from '../../agent/described/schema.ts';
import type { ToolKind } from '../../agent/described/tools.ts';
import { callsInCode } from '../../scripted/protocols/responses.ts';
import { type Json, type OfferedTool, type Schema, simplify } from './offered.ts';

/** Names in lower case with `_` between their words, so that one pattern fits every spelling. */
const toSnakeCase = (name: string) =>
  name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replace(/\W/g, '_')
    .toLowerCase();

const path = /^(?:(?:absolute|relative|target|file)_?)*(?:path|file|file_?name)s?$/;
const patch = /^(?:patch|input|diff)(?:_?(?:text|content))?$/;

/** For each kind of tool: the names that it goes by, best first, and the sets of arguments that it may take. */
const kinds: Record<ToolKind, { names: RegExp[]; takes: Record<string, RegExp>[] }> = {
  write: {
    names: [/^(?:write|create|save)/, /write|create/, /edit/, /patch/],
    takes: [{ path, content: /^(?:(?:file|new)_?)?(?:contents?|text|body|data)$/ }, { patch }],
  },
  edit: {
    names: [/^(?:edit|replace|str_replace)/, /edit|replace|update|modify/, /patch/],
    takes: [{ path, from: /^(?:old|search|find|original|before)/, to: /^(?:new|replace(?!_?all)|after)/ }, { patch }],
  },
  read: { names: [/^(?:read|view)/, /read|view|open|cat|editor/], takes: [{ path }] },
  shell: {
    names: [/^(?:bash|shell|execute)$/, /bash|shell|terminal|command/, /exec|run|launch/],
    takes: [{ command: /^(?:shell_?)?(?:commands?|cmd|script)$/ }],
  },
  close: {
    names: [/^(?!.*(?:plan|goal|worktree|spec))(?:submit|finish|done|final|attempt_completion|.*complete)/],
    takes: [{ text: /^(?:summary|result|message|answer|text|response|content)$/ }, {}],
  },
};
const somethingElse = /todo|memory|notebook|mcp|plan|background|worktree|cron|image|url|web|stdin|folder|dir/;

/** The ways in which the offered tools might do one kind of job, the likeliest first. Only the disk can prove one. */
export function candidatesFor(kind: ToolKind, offered: OfferedTool[]): DescribedTool[] {
  const { names, takes } = kinds[kind];
  const rankOf = ({ name }: OfferedTool) => {
    const rank = names.findIndex((pattern) => pattern.test(toSnakeCase(name)));
    return (rank < 0 ? names.length : rank) + (somethingElse.test(toSnakeCase(name)) ? 10 : 0);
  };
  // Arguments alone may point to a write, an edit or a command. A path alone may belong to a tool that deletes.
  const fitting = offered.filter((tool) => rankOf(tool) < names.length + Number(kind !== 'read' && kind !== 'close'));
  const found = fitting
    .toSorted((a, b) => rankOf(a) - rankOf(b) || a.name.length - b.name.length)
    .flatMap(({ name, schema }) =>
      takes
        .filter((wanted) => !wanted.patch || /patch/i.test(name))
        .flatMap((wanted) => {
          const input = schema ? templateFor(schema, wanted, kind) : wanted.patch && '{patch}';
          return input ? { name, input } : [];
        }),
    );
  return [...found.slice(0, 1).flatMap(variantsOf), ...found.slice(1), ...throughCode(kind, offered)];
}

/** The same call with a relative path, or with a command as a list of words. */
function variantsOf(tool: DescribedTool): DescribedTool[] {
  const json = JSON.stringify(tool);
  const others = [
    json.replace('"{path}"', '"{relativePath}"'),
    json.replace('["{command}"]', '["sh","-c","{command}"]'),
  ];
  return [tool, ...others.filter((other) => other !== json).map((other) => JSON.parse(other))];
}

/** Some models get one tool that runs JavaScript, and reach the others through it. */
function throughCode(kind: ToolKind, offered: OfferedTool[]): DescribedTool[] {
  const input = kind === 'shell' ? callsInCode.shell : callsInCode.patch;
  const runners = offered.filter(({ name, schema }) => !schema && /exec|code|js/i.test(name));
  return kind === 'read' || kind === 'close' ? [] : runners.map(({ name }) => ({ name, input }));
}

/** An input with a place for each wanted value, and a filler for every other argument that is required. */
function templateFor(schema: Schema, wanted: Record<string, RegExp>, kind: ToolKind) {
  const missing = new Map(Object.entries(wanted));
  const build = (given: Schema, key: string, isRequired: boolean): Json | undefined => {
    const { type, items, properties = {}, required = [], ...rest } = simplify(given);
    const before = missing.size;
    if (type === 'object' || type === 'array') {
      const entries = Object.entries(properties)
        .map(([name, child]) => [name, build(child, toSnakeCase(name), required.includes(name))])
        .filter(([, value]) => value !== undefined);
      const item = items && build(items, key, false);
      const value = type === 'object' ? Object.fromEntries(entries) : item === undefined ? [] : [item];
      return isRequired || missing.size < before ? value : undefined;
    }
    const [role] = (type === 'string' && !rest.enum && [...missing].find(([, pattern]) => pattern.test(key))) || [];
    if (role && missing.delete(role)) return `{${role}}`;
    return isRequired ? fillerFor({ type, ...rest }, key, kind) : undefined;
  };
  const input = build(schema, '', true);
  return missing.size === 0 && input instanceof Object && !Array.isArray(input) ? input : undefined;
}

function fillerFor(schema: Schema, key: string, kind: ToolKind): Json {
  const { type, enum: choices, minimum = 1, maximum = Number.POSITIVE_INFINITY } = schema;
  const named = kinds[kind].names.flatMap(
    (pattern) => choices?.find((choice) => pattern.test(toSnakeCase(String(choice)))) ?? [],
  );
  const given = schema.const ?? named[0] ?? schema.default ?? choices?.[0];
  if (given !== undefined) return given;
  if (type === 'boolean') return /wait|block|verified|entire/.test(key);
  if (type === 'string') return /^(?:cwd|work(?:ing)?_?dir|dir)/.test(key) ? '{cwd}' : 'Do the agreed task';
  return Math.min(Math.max(/time|wait|limit|max|end/.test(key) ? 30_000 : 1, minimum), maximum);
}

/** The tools whose name says that they only look at things. Any other tool may write, for all we know. */
export const harmlessAmong = (offered: OfferedTool[]): string[] =>
  offered
    .map(({ name }) => name)
    .filter((name) =>
      /^(?:glob|grep|grep_search|ls|list|list_dir(?:ectory)?|list_files|find|search|search_codebase|read_many_files|web_?search|web_?fetch|fetch_url|todo_?(?:read|write|list))$/.test(
        toSnakeCase(name),
      ),
    );

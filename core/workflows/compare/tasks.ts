import * as z from 'zod';
import { InputError } from '../../base/errors.ts';
import type { Rules } from '../../run/rules.ts';
import { readList } from '../../system/yaml/read.ts';

export interface Task extends Rules {
  prompt: string;
  name?: string | undefined;
  /** Commands that every agent may run. The checks are allowed too. */
  allowCommands?: readonly string[] | undefined;
}

const text = z.string().regex(/\S/, 'expected some text');

// A word processor or a chat turns quotes into curly ones, which YAML keeps as part of the text.
const rule = text
  .transform((value) =>
    value
      .trim()
      .replace(/^[\u201C\u201D\u201E\u2018\u2019]([^\u201C\u201D\u2018\u2019]*)[\u201C\u201D\u2018\u2019]$/, '$1'),
  )
  .pipe(text);

const globLines = text
  .transform((value) => value.split('\n').map((line) => line.trim().replace(/^- +/, '')))
  .transform((lines) => lines.filter((line) => line && !/^#(?: |$)/.test(line)))
  .transform((lines) => lines.map((line) => line.replace(/^(["'])(.*)\1$/, '$2')))
  .pipe(z.array(rule).min(1, 'expected a glob'));

// The shell gives the exit code of the last line alone, so a failure on an earlier line would pass.
const check = rule.refine(
  (command) => !/(?<![\\&|])\n/.test(command) || /^set -\w*e/.test(command),
  'only the last of its lines would count. Give a list with one command in each item, or start with "set -e"',
);

const oneOrMore = <T>(item: z.ZodType<T>) =>
  z
    .unknown()
    .refine((value) => value !== null, 'it is empty, so it would do nothing. Give it a value, or remove it')
    .transform((value): unknown[] => [value].flat())
    .pipe(z.array(item))
    .default([]);

const globs = oneOrMore(globLines).transform((lists) => lists.flat());

const taskSchema = z.preprocess(
  (value) => (value instanceof Object ? value : { task: value }),
  z
    .strictObject({
      task: text.optional(),
      prompt: text.optional(),
      name: text.nullish(),
      check: oneOrMore(check),
      checks: oneOrMore(check),
      expect: globs,
      forbid: globs,
      ignore: globs,
      'allow-command': oneOrMore(rule),
      allowCommands: oneOrMore(rule),
    })
    .refine(
      ({ task, prompt }) => (task === undefined) !== (prompt === undefined),
      `expected one of "task" and "prompt". A prompt that holds ": " needs 'single quotes'`,
    )
    .transform(({ task, prompt, name, check, checks, 'allow-command': allowed, allowCommands, ...rules }) => ({
      prompt: task ?? prompt ?? '',
      name: name ?? undefined,
      checks: [...check, ...checks],
      ...rules,
      allowCommands: [...allowed, ...allowCommands],
    })),
);

/** Globs stand one a line. So do commands, unless `>` asks for the lines to be joined. */
const keepsLines = (key: string, style: string | undefined) =>
  ['expect', 'forbid', 'ignore'].includes(key)
    ? style === 'PLAIN' || style === 'BLOCK_FOLDED'
    : ['check', 'checks'].includes(key) && style === 'PLAIN';

export function readTasks(path: string): Task[] {
  const tasks = readList(path, taskSchema, 'tasks', { listOnly: true, keepsLines });
  const twin = tasks.find((task, index) => tasks.findIndex((other) => nameTask(other) === nameTask(task)) !== index);
  if (twin) throw new InputError(`Two tasks in ${path} go by "${nameTask(twin)}". Give each a name of its own.`);
  return tasks;
}

export const nameTask = ({ name, prompt }: Task): string => name ?? prompt.trim().replace(/\s+/g, ' ').slice(0, 200);

/** A task with rules that hold for every task added to its own. */
export function withRules(task: Task, shared: Omit<Task, 'prompt' | 'name'>): Task {
  const lists = ['checks', 'expect', 'forbid', 'ignore', 'allowCommands'] as const;
  return {
    ...task,
    ...Object.fromEntries(lists.map((name) => [name, [...(task[name] ?? []), ...(shared[name] ?? [])]])),
  };
}

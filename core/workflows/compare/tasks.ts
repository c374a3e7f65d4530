import * as z from 'zod';
import { InputError } from '../../base/errors.ts';
import type { Rules } from '../../run/work/rules.ts';
import { readList } from '../../system/yaml-file.ts';

export interface Task extends Rules {
  prompt: string;
  name?: string | undefined;
  /** Commands that every agent may run. The checks are allowed too. */
  allowCommands?: readonly string[] | undefined;
}

const text = z.string().regex(/\S/, 'expected some text');
const oneOrMore = z
  .preprocess((value) => (typeof value === 'string' ? [value] : (value ?? [])), z.array(text))
  .default([]);

const aliases: Record<string, string> = { task: 'prompt', check: 'checks', 'allow-command': 'allowCommands' };

const taskSchema = z.preprocess(
  (value) => {
    if (typeof value === 'string') return { prompt: value };
    if (!(value instanceof Object)) return value;
    // An alias beside its twin stays as it is, and is then refused by name.
    return Object.fromEntries(
      Object.entries(value).map(([key, entry]) => [
        aliases[key] && !(aliases[key] in value) ? aliases[key] : key,
        entry,
      ]),
    );
  },
  z.strictObject({
    prompt: text,
    name: z.preprocess((value) => (typeof value === 'number' ? String(value) : (value ?? undefined)), text.optional()),
    checks: oneOrMore,
    expect: oneOrMore,
    forbid: oneOrMore,
    ignore: oneOrMore,
    allowCommands: oneOrMore,
  }),
);

export function readTasks(path: string): Task[] {
  const tasks = readList(path, taskSchema, 'tasks', { listOnly: true });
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

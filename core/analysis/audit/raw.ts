import { streamPath } from '../../logs/recorded.ts';
import { cleanLine } from '../../logs/split/clean-line.ts';
import { splitValues } from '../../logs/split/values.ts';
import type { RawOutput } from '../../model/grading/fields.ts';
import type { Printed } from '../../model/schemas/grading.ts';
import type { StoredRecord } from '../../model/schemas/record.ts';
import { readText } from '../../system/source.ts';

/** Scripted runs print little, so their output is held whole. */
export function readRaw(stored: StoredRecord): RawOutput {
  const { record } = stored;
  const [stdout, stderr] = [readText(streamPath(stored, 'stdout')), readText(streamPath(stored, 'stderr'))];
  return rawOf({ stdout, stderr, exitCode: record.exit.code });
}

export function rawOf({ stdout, stderr, exitCode }: Printed): RawOutput {
  const events: RawOutput['events'] = [];
  const splitter = splitValues({ value: (value, line) => events.push({ value, line }), text() {}, damage() {} });
  splitter.write(Buffer.from(stdout));
  splitter.end();
  const linesOf = (text: string) => (text === '' ? [] : text.replace(/\n$/, '').split('\n'));
  return { events, stdout: linesOf(stdout), stderr: linesOf(stderr).map(cleanLine), exitCode };
}

export interface Leaf {
  path: string;
  value: unknown;
}

const MOST_DEPTH = 8;

/** A key that is data, such as a model's name or an id, and no name of a field. */
export const isDataKey = (key: string): boolean => !/^[a-z_]\w*$/i.test(key) || /\d{3}/.test(key);

/** Every value within an event, by path. Keys that are data are not entered. */
export function leavesOf(value: unknown, path = '', depth = 0): Leaf[] {
  const own = path === '' ? [] : [{ path, value }];
  if (!(value instanceof Object) || depth === MOST_DEPTH) return own;
  if (Array.isArray(value)) return [...own, ...value.flatMap((item) => leavesOf(item, `${path}[]`, depth + 1))];
  const fields = Object.entries(value).filter(([key]) => !isDataKey(key));
  return [...own, ...fields.flatMap(([key, child]) => leavesOf(child, path ? `${path}.${key}` : key, depth + 1))];
}

/** The fields that say what sort of event this is. */
export const kindOf = (leaves: Leaf[]): Leaf[] =>
  leaves
    .filter(
      ({ path, value }) =>
        /^(?:(?:\w+\.)?(?:sub)?type|method|params\.(?:item\.type|update\.sessionUpdate))$/.test(path) &&
        typeof value === 'string',
    )
    .sort((a, b) => a.path.length - b.path.length);

/** The kinds of event in a run's output, each with the paths of its fields and without their values. */
export function shapesOf({ events }: RawOutput): Record<string, string[]> {
  const shapes = new Map<string, Set<string>>();
  for (const { value } of events) {
    const leaves = leavesOf(value);
    const name =
      kindOf(leaves)
        .map((leaf) => leaf.value)
        .join(' ') || '(untyped)';
    const paths = shapes.get(name) ?? new Set();
    for (const { path } of leaves) if (!path.endsWith('[]')) paths.add(path);
    shapes.set(name, paths);
  }
  return Object.fromEntries([...shapes].map(([name, paths]) => [name, [...paths].sort()]));
}

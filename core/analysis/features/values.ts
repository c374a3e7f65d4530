import type { OutputFormat } from '../../agent/types.ts';
import { groupsOf, sum } from '../../base/lists.ts';
import { shellWord } from '../../base/shell.ts';
import { features } from '../../model/features/catalogue.ts';
import { type Conditions, describeConditions, jqPath, selectInJq, splitPath } from '../../model/grading/conditions.ts';
import type { RawOutput } from '../../model/grading/fields.ts';
import { sessionFile } from '../../model/output/session-calls.ts';
import type { AuditNotes } from '../../model/schemas/record.ts';
import type { FoundValue } from '../../model/schemas/report.ts';
import type { AuditRun } from '../../model/schemas/runs.ts';
import { OUTPUT_TOKENS } from '../../scripted/protocols/types.ts';
import { isDataKey, kindOf, leavesOf } from '../audit/raw.ts';

/** One field of one kind of event, with each value that it had. */
export interface Place {
  kind: Conditions;
  path: string;
  values: unknown[];
  /** The line of its last event. */
  line: number;
}

// An agent may count its side requests too.
const MOST_SIDE_REQUESTS = 2;

/** Finds the usage, the session id and the final message in raw output, by their names and by what the model sent. */
export function findValues(raw: RawOutput, notes: AuditNotes, format?: OutputFormat): AuditRun['audit']['values'] {
  if (notes.scenario !== features.tokens.scenarios[0]) return undefined;
  const places = listPlaces(raw);
  const named = (name: RegExp, type: 'number' | 'string') =>
    places.filter(({ path, values }) => name.test(path) && typeof values.at(-1) === type);
  const isTotal = (figure: unknown) => {
    const extra = Number(figure) / OUTPUT_TOKENS - (notes.replies ?? notes.steps).length;
    return Number.isInteger(extra) && extra >= 0 && extra <= MOST_SIDE_REQUESTS;
  };
  const counts = named(/(?:output|completion|candidates)\w*$/i, 'number');
  const total = counts.find(({ values }) => isTotal(values.at(-1)));
  const tokens = total ?? counts.find(({ values }) => isTotal(sum(values.map(Number))));
  const costs = named(/cost(?:_?usd|\.total|\.amount)?$/i, 'number');
  const cost = costs.find(({ line }) => line === tokens?.line) ?? costs[0];
  const ids = [
    ...named(/(?:session|thread|conversation)[._]?id$/i, 'string'),
    ...named(/^(?:payload\.)?id$/, 'string').filter(({ kind }) => /^session(?:_\w+)?$/.test(String(kind.type))),
  ];
  const messages = places.filter((place) => holdsFinalMessage(place, notes));
  const message = messages.find((place) => isReadBy(format?.messageLine ?? '', place)) ?? messages[0];
  const file = format?.files ? sessionFile() : 'stdout';
  // A figure under a list is one of several, such as one for each model.
  const addsUp = (place: Place) => place.path.includes('[]') || (!total && place.line === tokens?.line);
  const describe = (place: Place | undefined, isSum = false) => place && describePlace(place, isSum, file);
  return {
    tokens: describe(tokens, tokens && addsUp(tokens)),
    cost: describe(cost, cost && addsUp(cost)),
    sessionId: describe(ids[0]),
    message: describe(message),
  };
}

const isReadBy = (shell: string, { kind, path }: Place) =>
  [...Object.values(kind).map((word) => JSON.stringify(word)), path].every((part) =>
    shell.replaceAll('?', '').includes(part),
  );

export const holdsFinalMessage = ({ values }: Place, { finalMessage }: AuditNotes): boolean =>
  finalMessage !== null && String(values.at(-1)).trim() === finalMessage.trim();

/** The plainest come first: those that lie least deep, and then those that are printed last. */
export function listPlaces({ events }: RawOutput): Place[] {
  const seen = events.flatMap(({ value: event, line }) => {
    const leaves = leavesOf(withListsForDataKeys(event));
    const kind = Object.fromEntries(kindOf(leaves).map(({ path, value }) => [path, String(value)]));
    // A subtype tells how the run went, and a value is wanted however it went.
    const { subtype, ...steady } = kind;
    return leaves.flatMap(({ path, value }) => (value instanceof Object ? [] : { kind: steady, path, value, line }));
  });
  return groupsOf(seen, ({ kind, path }) => JSON.stringify([kind, path]))
    .map((group) => ({
      kind: group[0].kind,
      path: group[0].path,
      values: group.map(({ value }) => value),
      line: group.at(-1)?.line ?? 0,
    }))
    .sort((a, b) => splitPath(a.path).length - splitPath(b.path).length || b.line - a.line);
}

/** An object that is keyed by data, such as by model, is read like a list. jq's `[]` does the same. */
function withListsForDataKeys(value: unknown): unknown {
  if (!(value instanceof Object)) return value;
  const entries = Object.entries(value).map(([key, child]) => [key, withListsForDataKeys(child)] as const);
  const isList = Array.isArray(value) || entries.every(([key]) => isDataKey(key));
  return isList ? entries.map(([, child]) => child) : Object.fromEntries(entries);
}

export function describePlace({ kind, path, values, line }: Place, isSum: boolean, file: string): FoundValue {
  const hasKind = Object.keys(kind).length > 0;
  const filter = `[flatten[] | ${hasKind ? `${selectInJq(kind)} | ` : ''}${jqPath(splitPath(path))} | values]`;
  return {
    path,
    reads: `${isSum ? 'the sum of ' : ''}${path}${hasKind ? `, where ${describeConditions(kind)}` : ''}`,
    shell: `jq -rs ${shellWord(`${filter} | ${isSum ? 'add' : 'last'}`)} ${file}`,
    line,
    isZero: values.at(-1) === 0,
  };
}

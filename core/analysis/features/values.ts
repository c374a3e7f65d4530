import type { OutputFormat } from '../../agent/types.ts';
import { sum } from '../../base/lists.ts';
import { shellWord } from '../../base/shell.ts';
import { features } from '../../model/features/catalogue.ts';
import { describeConditions, jqPath, selectInJq, splitPath } from '../../model/grading/conditions.ts';
import type { RawOutput } from '../../model/grading/fields.ts';
import { sessionFile } from '../../model/output/session-calls.ts';
import type { AuditNotes } from '../../model/schemas/record.ts';
import type { FoundValue } from '../../model/schemas/report.ts';
import type { AuditRun } from '../../model/schemas/runs.ts';
import { OUTPUT_TOKENS } from '../../scripted/protocols/types.ts';
import { isDataKey, leavesOf } from '../audit/raw.ts';
import { type Place, placesEndingIn, placesWhere } from '../search/places.ts';

// A total may count this many requests of the agent's own, such as one for a title.
const SIDE_REQUESTS = [0, 1, 2];

/** Finds the usage, the session id and the final message in raw output, by their names and by what the model sent. */
export function findValues(raw: RawOutput, notes: AuditNotes, format?: OutputFormat): AuditRun['audit']['values'] {
  if (notes.scenario !== features.tokens.scenarios[0]) return undefined;
  const events = raw.events.map(({ value }) => withListsForDataKeys(value));
  const named = (name: RegExp, type: 'number' | 'string') =>
    placesWhere(events, ({ path, value }) => typeof value === type && name.test(path));
  const extraRepliesIn = (figure: unknown) => Number(figure) / OUTPUT_TOKENS - (notes.replies ?? notes.steps).length;
  const counts = named(/(?:output|completion|candidates)\w*$/i, 'number');
  const total = counts.find(({ values }) => SIDE_REQUESTS.includes(extraRepliesIn(values.at(-1))));
  const tokens = total ?? counts.find(({ values }) => extraRepliesIn(sum(values.map(Number))) === 0);
  const costs = named(/cost(?:_?usd|\.total|\.amount)?$/i, 'number');
  const cost = costs.find(({ index }) => index === tokens?.index) ?? costs[0];
  const ids = [
    ...named(/(?:session|thread|conversation)[._]?id$/i, 'string'),
    ...named(/^task_?id$/i, 'string'),
    ...named(/^(?:payload\.)?id$/, 'string').filter(({ kind }) => /^session(?:_\w+)?$/.test(String(kind.type))),
  ];
  const messages = notes.finalMessage === null ? [] : placesEndingIn(events, notes.finalMessage);
  // A server may send empty chunks after the last words.
  if (format?.client) messages.push(...placesWhere(events, ({ value }) => value === notes.finalMessage));
  const message = messages.find((place) => isReadBy(format?.messageLine ?? '', place)) ?? messages[0];
  // A figure under a list is one of several, such as one for each model.
  const addsUp = (place: Place) => place.path.includes('[]') || (!total && place.index === tokens?.index);
  const describe = (place: Place | undefined, isSum = false) =>
    place && describePlace(place, isSum, format, raw.events[place.index]?.line ?? 0);
  return {
    tokens: describe(tokens, tokens && addsUp(tokens)),
    cost: describe(cost, cost && addsUp(cost)),
    sessionId: describe(ids[0]),
    message: describe(message),
  };
}

/** The places that hold the model's API error, in events that are not marked as errors. */
export function findUnmarkedErrors(raw: RawOutput, { replies = [] }: AuditNotes, format?: OutputFormat): FoundValue[] {
  const errors = replies.flatMap(({ reply }) => (typeof reply === 'object' && 'status' in reply ? reply.message : []));
  if (errors.length === 0) return [];
  const isMarked = (event: unknown) =>
    leavesOf(event).some(({ path, value }) => (value && /error/i.test(path)) || value === 'error');
  const unmarked = raw.events.filter(({ value }) => !isMarked(value));
  const places = placesWhere(
    unmarked.map(({ value }) => value),
    ({ value }) => typeof value === 'string' && errors.some((message) => value.includes(message)),
  );
  return places.map((place) => describePlace(place, false, format, unmarked[place.index]?.line ?? 0));
}

const isReadBy = (shell: string, { kind, path }: Place) =>
  [...Object.values(kind).map((word) => JSON.stringify(word)), path].every((part) =>
    shell.replaceAll('?', '').includes(part),
  );

/** An object that is keyed by data, such as by model, is read like a list. jq's `[]` does the same. */
function withListsForDataKeys(value: unknown): unknown {
  if (!(value instanceof Object)) return value;
  const entries = Object.entries(value).map(([key, child]) => [key, withListsForDataKeys(child)] as const);
  const isList = Array.isArray(value) || entries.every(([key]) => isDataKey(key));
  return isList ? entries.map(([, child]) => child) : Object.fromEntries(entries);
}

function describePlace(
  { kind, path, values }: Place,
  isSum: boolean,
  format: OutputFormat | undefined,
  line: number,
): FoundValue {
  const hasKind = Object.keys(kind).length > 0;
  const filter = `[flatten[] | ${hasKind ? `${selectInJq(kind)} | ` : ''}${jqPath(splitPath(path))} | values]`;
  return {
    path,
    reads: `${isSum ? 'the sum of ' : ''}${path}${hasKind ? `, where ${describeConditions(kind)}` : ''}`,
    shell: `jq -rs ${shellWord(`${filter} | ${isSum ? 'add' : 'last'}`)} ${format?.files ? sessionFile() : 'stdout'}`,
    line,
    isZero: values.at(-1) === 0,
  };
}

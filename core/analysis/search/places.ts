import { eachItem } from '../../agent/described/reader.ts';
import { groupsOf, unique } from '../../base/lists.ts';
import { type Conditions, splitPath } from '../../model/grading/conditions.ts';
import { type Leaf, leavesOf } from '../audit/raw.ts';

export const lastKey = (path: string): string => path.slice(path.lastIndexOf('.') + 1);
/** Whether a field belongs to one of the objects on the way down to `inner`. */
export const isAround = (path: string, inner: string): boolean =>
  inner.startsWith(path.slice(0, path.lastIndexOf('.') + 1));
export const isFieldWithin = (path: string, outer = ''): boolean =>
  outer !== '' && (path === outer || path.startsWith(`${outer}.`) || path.startsWith(`${outer}[`));
export const isWord = (value: unknown): value is string =>
  typeof value === 'string' && /^[a-z][a-z_./:-]{0,59}$/i.test(value);

/** A value in an event. `item` is the event with its list cut down to the one entry that holds the value. */
export interface Sighting extends Leaf {
  item: unknown;
  /** The event's place in the output. */
  index: number;
}

/** Every place in the output whose value passes the test. */
export const sightings = (events: unknown[], test: (leaf: Leaf) => boolean): Sighting[] =>
  events.flatMap((event, index) => {
    const paths = unique(leavesOf(event).flatMap((leaf) => (test(leaf) ? leaf.path : [])));
    return paths.flatMap((path) =>
      eachItem(event, path).flatMap((item) => {
        const leaf = leavesOf(item).find((candidate) => candidate.path === path && test(candidate));
        return leaf ? { ...leaf, item, index } : [];
      }),
    );
  });

/** The fields that say what sort of thing holds `path`: its event, and each object on the way down to it. */
export const kindAround = (item: unknown, path = ''): Conditions =>
  Object.fromEntries(
    leavesOf(item).flatMap((leaf) =>
      isAround(leaf.path, path) &&
      /^(?:type|role|kind|event|method|(?:content|event|message)_?type|sessionUpdate)$/i.test(lastKey(leaf.path)) &&
      // The kind of one item in a list, such as a change to a file, says nothing of the event.
      !leaf.path.endsWith('[].kind') &&
      isWord(leaf.value)
        ? [[leaf.path, leaf.value]]
        : [],
    ),
  );

/** An event's own kind, with that of the object that it wraps. */
export function kindOfEvent(event: unknown): Conditions {
  const subtype = leavesOf(event).filter(({ path, value }) => path === 'subtype' && typeof value === 'string');
  const inner = Object.keys(Object(event)).map((key) => kindAround(event, `${key}.`));
  return Object.assign(kindAround(event), ...subtype.map(({ path, value }) => ({ [path]: value })), ...inner);
}

/** Groups the sightings that a single rule would find. */
export const groupAlike = <Item extends Sighting>(found: Item[]) =>
  groupsOf(found, ({ item, path }) => JSON.stringify([kindAround(item, path), path]));

/** One field of one kind of event, with each value that it had. */
export interface Place {
  kind: Conditions;
  path: string;
  values: unknown[];
  /** The place of its last event in the output. */
  index: number;
}

/** The places whose values pass a test. Those that lie least deep come first, and then those that are printed last. */
export const placesWhere = (events: unknown[], test: (leaf: Leaf) => boolean): Place[] =>
  groupAlike(sightings(events, test))
    .map((group) => ({
      kind: kindAround(group[0].item, group[0].path),
      path: group[0].path,
      values: group.map(({ value }) => value),
      index: group.at(-1)?.index ?? 0,
    }))
    .sort((a, b) => splitPath(a.path).length - splitPath(b.path).length || b.index - a.index);

/** The places whose last value is this text. */
export function placesEndingIn(events: unknown[], text: string): Place[] {
  const isText = (value: unknown) => typeof value === 'string' && value.trim() === text.trim();
  const paths = sightings(events, ({ value }) => isText(value)).map(({ path }) => path);
  return placesWhere(events, ({ path }) => paths.includes(path)).filter(({ values }) => isText(values.at(-1)));
}

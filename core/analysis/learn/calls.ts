import type { DescribedTools, Rule } from '../../agent/described/schema.ts';
import { parseArguments, tableOf } from '../../agent/described/tools.ts';
import { unique } from '../../base/lists.ts';
import { describeCall } from '../../model/output/tools.ts';
import { type Leaf, leavesOf } from '../audit/raw.ts';
import { groupAlike, isFieldWithin, kindAround, lastKey, type Sighting, sightings } from '../search/places.ts';
import { learnOutcomes, type SeenResult } from './outcomes.ts';
import type { ProbeCall, ProbeRun } from './probes.ts';

type Call = ProbeCall & { run: ProbeRun; name: string };
type Seen = Sighting & { call: Call };

const isId = ({ path, value }: Leaf) => /id$/i.test(lastKey(path)) && ['string', 'number'].includes(typeof value);
// Our model sends a call in one piece, and a live one in many.
const isPiece = ({ item, path }: Seen) => /delta|chunk|partial/i.test(JSON.stringify([kindAround(item, path), path]));
const isWrite = ({ kind }: Pick<Call, 'kind'>) => kind === 'write' || kind === 'edit';

/**
 * The rules for calls and their results. An output that names its tools needs one pair of rules, and any other output
 * needs two pairs.
 */
export function learnCalls(runs: ProbeRun[], tools: DescribedTools): Rule[] {
  const calls = runs.flatMap((run) => run.calls.map((call) => ({ ...call, run, name: tools[call.kind]?.name ?? '' })));
  const table = tableOf(tools);
  const holdsInput = ({ name, marker, kind }: Call, { value }: Leaf) => {
    const { files, command, subject } = describeCall(table, name, parseArguments(value));
    return String(isWrite({ kind }) ? files?.[0]?.path : (command ?? subject)).includes(marker);
  };
  // An edit may come after a read of the same file, and only the tool's name tells the two apart.
  const named = findCalls(calls, holdsInput, ({ item, call }) =>
    leavesOf(item).some(({ value }) => value === call.name),
  );
  const name = named && commonPath(named, ({ call }, { value }) => value === call.name);
  if (named && name) return rulesFor(named, { name, input: named[0].path });

  const mentions =
    (key: RegExp) =>
    (call: Call, { path, value }: Leaf) =>
      key.test(lastKey(path)) && typeof value === 'string' && value.includes(call.marker);
  const writes = findCalls(calls.filter(isWrite), mentions(/path|file/i));
  const shellCalls = calls.filter(({ kind }) => kind === 'shell');
  const commands = findCalls(shellCalls, mentions(/command|cmd/i));
  return [
    ...(writes ? rulesFor(writes, { path: writes[0].path }) : []),
    ...(commands ? rulesFor(commands, { command: commands[0].path }) : []),
  ];
}

/**
 * The groups that could be the event for a call: no such group shows a call twice, or misses a call that worked.
 * Largest first.
 */
function bestGroups(seen: Seen[], calls: Call[]) {
  const depthOf = ({ path }: Seen) => path.split('.').length;
  const needed = calls.filter(
    ({ outcome, kind, run }) => outcome === 'ok' && kind !== 'read' && run.ending === 'completed',
  );
  return groupAlike(seen)
    .filter((group) => unique(group.map(({ call }) => call)).length === group.length)
    .filter((group) => needed.every((call) => group.some((entry) => entry.call === call)))
    .sort((a, b) => b.length - a.length || depthOf(a[0]) - depthOf(b[0]) || a[0].index - b[0].index);
}

function findCalls(calls: Call[], isCall: (call: Call, leaf: Leaf) => boolean, fits = (_seen: Seen) => true) {
  const seen = calls.flatMap((call) =>
    sightings(call.run.events, (leaf) => isCall(call, leaf)).map((found) => ({ ...found, call })),
  );
  const whole = seen.filter((one) => fits(one) && !isPiece(one));
  return bestGroups(whole, calls)[0];
}

/** A field that passes the test in every one of these events. */
function commonPath(group: Seen[], test: (seen: Seen, leaf: Leaf) => boolean) {
  const [first = [], ...others] = group.map((seen) =>
    leavesOf(seen.item)
      .filter((leaf) => !isFieldWithin(leaf.path, seen.path) && test(seen, leaf))
      .map(({ path }) => path),
  );
  return first.find((path) => others.every((paths) => paths.includes(path)));
}

function rulesFor(group: [Seen, ...Seen[]], fields: NonNullable<Rule['call']>): Rule[] {
  const when = kindAround(group[0].item, group[0].path);
  const idOf = ({ item }: Seen, id: string) => leavesOf(item).find(({ path }) => path === id)?.value;
  const isOurs = (id: string) => /(?:call|toolu)_s\d/.test(String(idOf(group[0], id)));
  const ids = leavesOf(group[0].item)
    .filter(isId)
    .map(({ path }) => path)
    .filter((id) => unique(group.map((seen) => `${seen.call.run.name} ${idOf(seen, id)}`)).length === group.length)
    .sort((a, b) => Number(isOurs(b)) - Number(isOurs(a)));

  const calls = group.map(({ call }) => call);
  for (const id of ids) {
    const joined = group.flatMap((seen) => {
      const value = idOf(seen, id);
      return sightings(seen.call.run.events, (leaf) => isId(leaf) && leaf.value === value)
        .filter(({ index }) => index >= seen.index)
        .map((found) => ({ ...found, call: seen.call }));
    });
    for (const results of bestGroups(joined, calls)) {
      const samples: SeenResult[] = results.map(({ item, call }) => ({ ...call, item }));
      const outcomes = learnOutcomes(samples, fields.input);
      const { item, path } = results[0];
      if (outcomes)
        return [
          { when, call: { id, ...fields } },
          { when: kindAround(item, path), result: { id: path, ...outcomes } },
        ];
    }
  }
  return [{ when, call: { ...(ids[0] && { id: ids[0] }), ...fields } }];
}

import { unique } from '../../base/lists.ts';
import type { AuditRun } from '../../model/schemas/runs.ts';

/** A release is given by its index in the range. */
export interface Search {
  releases: number;
  scenarios: readonly string[];
  /** Play every scenario on each Nth release, and not only on the two ends. */
  every?: number | undefined;
  /** Names each difference between two runs of a scenario. A difference has the same name in every scenario. */
  findDifferences(old: AuditRun, now: AuditRun): string[];
  play(request: PlayRequest): Promise<Map<string, PlayOutcome>>;
}

export interface PlayRequest {
  release: number;
  scenarios: string[];
  /** The release has played these scenarios before, and plays them again to confirm the results. */
  isRepeat: boolean;
  /** The other releases, two at most, that may soon be played again. */
  keep: number[];
}

export type PlayOutcome = { run: AuditRun } | { skipped: string };
export type PlayResult = { release: number; scenario: string; isConfirmed: boolean } & PlayOutcome;
export type Measurement = Extract<PlayResult, { run: AuditRun }>;

/** Two measurements of one scenario that differ, with no measurement between them. */
export interface Shift {
  old: Measurement;
  now: Measurement;
  differences: string[];
  /** Each of the differences also showed between two runs of one release. */
  isNoise: boolean;
}

/** A row of releases on which a scenario was not tried yet. `next` is the release to try first. */
interface Stretch {
  scenario: string;
  after: number;
  before: number;
  next: number;
  keep: number[];
}

export const isMeasured = (result: PlayResult): result is Measurement => 'run' in result;

/** How many releases to try before giving up on a scenario that has never played. */
const MOST_TRIES = 4;

/**
 * Bisects each scenario to the releases at which it changed. It works from the oldest release to the newest, and
 * confirms each change as soon as it is found, so that no more than three builds are needed at a time.
 */
export async function searchReleases(search: Search) {
  const { releases, scenarios, every = releases, findDifferences } = search;
  const results = new Map(scenarios.map((scenario): [string, PlayResult[]] => [scenario, []]));
  const noise = new Set<string>();
  const samples = Array.from({ length: releases }, (_, release) => release).filter(
    (release) => release % every === 0 || release === releases - 1,
  );

  const play = async (request: PlayRequest) => {
    const { release, isRepeat } = request;
    for (const [scenario, outcome] of await search.play(request)) {
      const earlier = results.get(scenario) ?? [];
      const first = earlier.find((result) => result.release === release);
      const unsteady = first && isMeasured(first) && 'run' in outcome ? differ(first.run, outcome.run) : [];
      for (const name of unsteady) noise.add(name);
      const kept = unsteady.length > 0 ? { skipped: 'Two runs of it gave different results.' } : outcome;
      const all = [...earlier.filter((one) => one !== first), { release, scenario, isConfirmed: isRepeat, ...kept }];
      results.set(
        scenario,
        all.sort((a, b) => a.release - b.release),
      );
    }
  };
  const differ = (a: AuditRun, b: AuditRun) => [...findDifferences(a, b), ...findDifferences(b, a)];

  for (let sampled = 0; ; ) {
    const shifts = findShifts([...results.values()], findDifferences, noise);
    const stretches = [
      ...shifts.flatMap((shift) => stretchesWithin(shift, results.get(shift.old.scenario) ?? [])),
      ...[...results.values()].flatMap((tried) => stretchesAtEnds(tried, sampled === samples.length)),
    ];
    const sample = { release: samples[sampled], keep: samples.slice(Math.max(sampled - 1, 0), sampled) };
    const request = confirmation(shifts, stretches) ?? bisection(stretches);
    if (request) await play(request);
    else if (sample.release === undefined) return { results: [...results.values()].flat(), shifts };
    else {
      await play({ release: sample.release, scenarios: [...scenarios], isRepeat: false, keep: sample.keep });
      sampled++;
    }
  }
}

export const pairsOf = <T>(items: readonly T[]): [T, T][] =>
  items.flatMap((item, index) => items.slice(index + 1, index + 2).map((next): [T, T] => [item, next]));

export const widthOf = ({ old, now }: Shift): number => now.release - old.release;

export const liesWithin = (inner: Shift, outer: Shift): boolean =>
  inner.old.release >= outer.old.release && inner.now.release <= outer.now.release;

/** A scenario is bisected only for a difference that no other scenario has narrowed down as far. */
function findShifts(results: PlayResult[][], findDifferences: Search['findDifferences'], noise: Set<string>): Shift[] {
  const all = results
    .flatMap((tried) => pairsOf(tried.filter(isMeasured)))
    .map(([old, now]) => ({ old, now, differences: findDifferences(old.run, now.run) }))
    .map((shift) => ({ ...shift, isNoise: shift.differences.every((name) => noise.has(name)) }))
    .sort((a, b) => widthOf(a) - widthOf(b) || b.differences.length - a.differences.length);
  const followed: Shift[] = [];
  for (const shift of all) {
    const placed = followed.filter((other) => liesWithin(other, shift)).flatMap(({ differences }) => differences);
    if (shift.differences.some((name) => !placed.includes(name))) followed.push(shift);
  }
  return followed.sort((a, b) => a.old.release - b.old.release || widthOf(a) - widthOf(b));
}

function stretchesWithin({ old, now }: Shift, tried: PlayResult[]): Stretch[] {
  const within = tried.filter(({ release }) => release >= old.release && release <= now.release);
  return pairsOf(within).flatMap((pair) => stretchBetween(pair, [old.release, now.release]));
}

/** Where the oldest or newest releases do not play a scenario, the search looks for the nearest release that plays it. */
function stretchesAtEnds(tried: PlayResult[], isSampled: boolean): Stretch[] {
  const [first, last] = [tried.findIndex(isMeasured), tried.findLastIndex(isMeasured)];
  const between = (index: number) => pairsOf(tried.slice(index, index + 2)).flatMap((pair) => stretchBetween(pair));
  if (first === -1) return isSampled && tried.length < MOST_TRIES ? between(tried.length - 2) : [];
  // A single broken release is likelier than many in a row, so its neighbour is tried before the middle.
  const older = between(first - 1).map((found) => (first === 1 ? { ...found, next: found.after + 1 } : found));
  const newer = between(last).map((found) =>
    last === tried.length - 2 ? { ...found, next: found.before - 1 } : found,
  );
  return [...(first > 0 ? older : []), ...(isSampled ? newer : [])];
}

function stretchBetween([a, b]: [PlayResult, PlayResult], keep = [a.release, b.release]): Stretch[] {
  const [after, before] = [a.release, b.release];
  return before - after > 1
    ? [{ scenario: a.scenario, after, before, next: Math.floor((after + before) / 2), keep }]
    : [];
}

function confirmation(shifts: Shift[], stretches: Stretch[]): PlayRequest | undefined {
  const isPlaced = ({ old, now }: Shift) =>
    !stretches.some(({ scenario, after }) => scenario === old.scenario && after >= old.release && after < now.release);
  const due = shifts
    .filter(isPlaced)
    .flatMap(({ old, now }) => [old, now].map((end) => ({ ...end, keep: [old.release, now.release] })))
    .filter(({ isConfirmed }) => !isConfirmed);
  const [first] = due;
  if (!first) return undefined;
  const scenarios = unique(due.filter(({ release }) => release === first.release).map(({ scenario }) => scenario));
  return { release: first.release, scenarios, isRepeat: true, keep: first.keep };
}

function bisection(stretches: Stretch[]): PlayRequest | undefined {
  const [first] = stretches.toSorted((a, b) => a.after - b.after || a.before - b.before);
  if (!first) return undefined;
  const { next: release, keep } = first;
  const scenarios = stretches.filter(({ after, before }) => after < release && release < before);
  return { release, scenarios: scenarios.map(({ scenario }) => scenario), isRepeat: false, keep };
}

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isMeasured, pairsOf, searchReleases } from '../../core/analysis/history/search.ts';

/** Searches a made-up agent. `behave` gives what a release does in a scenario, or null where it does not play. */
async function search(releases, scenarios, behave, every) {
  const [plays, installs] = [[], []];
  let installed = new Set();
  const found = await searchReleases({
    releases,
    scenarios,
    every,
    findDifferences: (old, now) => (old.state === now.state ? [] : [`${old.scenario} ${now.state}`]),
    async play({ release, scenarios: wanted, isRepeat, keep }) {
      if (!installed.has(release)) installs.push(release);
      installed = new Set([release, ...keep.filter((other) => installed.has(other))]);
      expect(installed.size).toBeLessThanOrEqual(3);
      plays.push(...wanted.map((scenario) => `${scenario} ${release} ${isRepeat}`));
      const outcomeOf = (state, scenario) => (state === null ? { skipped: 'broken' } : { run: { scenario, state } });
      return new Map(wanted.map((scenario) => [scenario, outcomeOf(behave(scenario, release, isRepeat), scenario)]));
    },
  });
  expect(plays).toEqual([...new Set(plays)]);
  const changes = found.shifts.map(({ old, now }) => `${old.scenario} ${old.release} ${now.release}`).sort();
  return { ...found, changes, plays, installs };
}

const places = (most) => fc.uniqueArray(fc.nat(79), { maxLength: most });
const countUpTo = (list, release) => list.filter((place) => place <= release).length;

test('one change among 60 releases takes at most 8 installs, wherever it is, and is played twice', async () => {
  for (let at = 1; at < 60; at++) {
    const { changes, installs, plays } = await search(60, ['a', 'b'], (name, release) => name === 'a' && release >= at);
    expect(changes).toEqual([`a ${at - 1} ${at}`]);
    expect(installs.length).toBeLessThanOrEqual(8);
    expect(plays).toEqual(expect.arrayContaining([`a ${at - 1} true`, `a ${at} true`]));
    expect(plays.filter((play) => play.startsWith('b'))).toEqual(['b 0 false', 'b 59 false']);
  }
});

test('every lasting change is placed between the nearest releases that play', () =>
  fc.assert(
    fc.asyncProperty(
      fc.integer({ min: 2, max: 80 }),
      fc.record({ a: places(4), b: places(4) }),
      fc.record({ a: places(12), b: places(12) }),
      fc.option(fc.integer({ min: 1, max: 20 }), { nil: undefined }),
      async (releases, changed, broken, every) => {
        const behave = (name, release) =>
          release > 0 && release < releases - 1 && broken[name].includes(release)
            ? null
            : countUpTo(changed[name], release);
        const expected = ['a', 'b'].flatMap((name) =>
          pairsOf([...Array(releases).keys()].filter((release) => behave(name, release) !== null))
            .filter(([old, now]) => behave(name, old) !== behave(name, now))
            .map(([old, now]) => `${name} ${old} ${now}`),
        );
        expect((await search(releases, ['a', 'b'], behave, every)).changes).toEqual(expected.sort());
      },
    ),
  ));

test('a change that was undone is found whenever it lasted for N releases', () =>
  fc.assert(
    fc.asyncProperty(
      fc.integer({ min: 1, max: 30 }),
      fc.integer({ min: 1, max: 20 }),
      fc.nat(9),
      async (start, every, more) => {
        const end = start + every + more;
        const { changes } = await search(70, ['a'], (_name, release) => release >= start && release < end, every);
        expect(changes).toEqual([`a ${start - 1} ${start}`, `a ${end - 1} ${end}`].sort());
      },
    ),
  ));

test('where the oldest and newest releases do not play, all between them is still searched', () =>
  fc.assert(
    fc.asyncProperty(fc.nat(25), fc.integer({ min: 35, max: 59 }), fc.nat(), async (first, last, seed) => {
      const at = first + 1 + (seed % (last - first));
      const behave = (_name, release) => (release < first || release > last ? null : release >= at);
      const { changes, installs } = await search(60, ['a'], behave);
      expect(changes).toEqual([`a ${at - 1} ${at}`]);
      expect(new Set(installs).size).toBeLessThan(22);
    }),
  ));

test('a result that a second run does not repeat is no change, and hides none', () =>
  fc.assert(
    fc.asyncProperty(places(6), async (flaky) => {
      const behave = (_name, release, isRepeat) =>
        flaky.includes(release) && !isRepeat ? `fluke ${release}` : release >= 40;
      const { shifts, results } = await search(80, ['a'], behave, 7);
      expect(shifts.map(({ old, now }) => [old.run.state, now.run.state])).toEqual([[false, true]]);
      expect(results.filter(isMeasured).filter(({ release }) => flaky.includes(release))).toEqual([]);
    }),
  ));

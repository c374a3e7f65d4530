import * as z from 'zod';
import type { StoredRecord } from '../records/read.ts';
import type { AuditNotes } from '../records/schema.ts';
import { reportOnRecords } from '../report/build.ts';
import { groupBy } from '../text.ts';
import { type AuditOptions, recordAudit, requireAudited } from './audit.ts';
import { type Candidate, deriveCandidates, eventCandidate, type Sample } from './candidates.ts';
import { jqLine, jqPath, splitPath, toJq } from './fields.ts';
import { kindOf, leavesOf, readRaw } from './raw.ts';
import { ACCURACY_FLOOR, score, scoreSchema } from './score.ts';
import { observeTruth, type Truth, turnsOnShell } from './truth.ts';

const sought = ['attempted', 'landed', 'survived', 'refused'] as const;
type Sought = (typeof sought)[number];

const foundSchema = scoreSchema.extend({ name: z.string(), shell: z.string() });

export const discoverySchema = z.object({
  schemaVersion: z.literal(1),
  build: z.string(),
  scenarios: z.array(z.string()),
  skipped: z.array(z.object({ scenario: z.string(), kind: z.string(), reason: z.string() })),
  floor: z.number(),
  signals: z.record(z.enum(sought), z.array(foundSchema).describe('Best first; empty where there is no field')),
  /** Signals that were true in every scenario, or in none, so that nothing could be learnt of them. */
  untested: z.array(z.enum(sought)),
  finalMessage: z.object({ name: z.string(), shell: z.string(), found: z.number(), of: z.number() }).nullable(),
});
export type Discovery = z.infer<typeof discoverySchema>;

interface Played extends Sample {
  notes: AuditNotes;
  truth: Truth;
}

const MOST_SHOWN = 3;

/** Plays the scenarios, and finds the agent's signals from its raw output alone. */
export async function discover(agent: string, options: Omit<AuditOptions, 'agents'>): Promise<Discovery> {
  const records = await recordAudit({ ...options, agents: [agent] });
  options.signal?.throwIfAborted();
  return discoverIn(records);
}

export async function discoverIn(records: StoredRecord[]): Promise<Discovery> {
  // With no adapters, no reader has a say.
  const report = await reportOnRecords(records, []);
  requireAudited(report);
  const { key = '', scenarios = [], skipped = [] } = report.scorecards[0] ?? {};
  const samples: Played[] = [];
  for (const stored of records) {
    const { audit: notes } = stored.record;
    if (notes && !notes.skipped)
      samples.push({
        raw: await readRaw(stored),
        supplied: notes.supplied,
        notes,
        truth: observeTruth(notes, stored.record),
      });
  }
  samples.sort((a, b) => scenarios.indexOf(a.notes.scenario) - scenarios.indexOf(b.notes.scenario));

  const tried = deriveCandidates(samples).map((candidate) => tryOn(candidate, samples));
  const best = (signal: Sought) => findBest(tried, samples, signal);
  return {
    schemaVersion: 1,
    build: key,
    scenarios,
    skipped,
    floor: ACCURACY_FLOOR,
    signals: {
      attempted: best('attempted'),
      landed: best('landed'),
      survived: best('survived'),
      refused: best('refused'),
    },
    untested: sought.filter((signal) => new Set(samples.map(({ truth }) => truth[signal])).size < 2),
    finalMessage: findFinalMessage(samples),
  };
}

type Tried = Candidate & { answers: boolean[] };

const tryOn = (candidate: Candidate, samples: Played[]): Tried => ({
  ...candidate,
  answers: samples.map(({ raw }) => candidate.test(raw).holds),
});

function findBest(tried: Tried[], samples: Played[], signal: Sought) {
  const scores = new Map<string, z.infer<typeof scoreSchema>>();
  const rate = (candidate: Tried) => {
    const key = candidate.answers.map(Number).join('');
    const known =
      scores.get(key) ??
      score(
        samples.map(({ notes, truth }, index) => ({
          scenario: notes.scenario,
          answer: candidate.answers[index] ?? false,
          truth: truth[signal],
          byShell: turnsOnShell(notes, signal),
        })),
      );
    scores.set(key, known);
    return { candidate, score: known, accuracy: known.accuracy ?? 0 };
  };
  // Among thousands of candidates, some fit a few more scenarios by chance. Each further condition must earn its place.
  const merit = ({ candidate, accuracy }: ReturnType<typeof rate>) => accuracy - candidate.cost / 25;
  const ranked = [
    ...tried,
    ...joinToolNames(
      tried.filter((candidate) => rate(candidate).accuracy > 0.5),
      samples,
    ),
  ]
    .map(rate)
    .filter(({ accuracy }) => accuracy >= ACCURACY_FLOOR)
    .sort((a, b) => merit(b) - merit(a));
  return [...groupBy(ranked, ({ candidate }) => candidate.family).values()]
    .slice(0, MOST_SHOWN)
    .map(([{ candidate, score }]) => ({ name: candidate.name, shell: candidate.shell, ...score }));
}

/** An agent may write with several tools, and then no one name is the signal. */
function joinToolNames(promising: Tried[], samples: Played[]): Tried[] {
  const parts = promising.flatMap((candidate) =>
    Object.entries(candidate.conditions ?? {}).flatMap(([path, value]) =>
      typeof value === 'string' && /(?:name|tool)$/i.test(path)
        ? [{ candidate, path, value, rest: JSON.stringify({ ...candidate.conditions, [path]: 0 }) }]
        : [],
    ),
  );
  return [...groupBy(parts, ({ rest }) => rest).values()].flatMap((group) =>
    group.flatMap(({ candidate: { conditions, family, cost }, path, value }, index) =>
      group
        .slice(index + 1)
        .map((other) =>
          tryOn(
            eventCandidate({ ...conditions, [path]: { oneOf: [value, other.value] } }, family, cost + 0.3),
            samples,
          ),
        ),
    ),
  );
}

/** The field whose last value is most often just what the model said last. */
function findFinalMessage(samples: Played[]): Discovery['finalMessage'] {
  const spoken = samples.filter(({ truth, notes }) => truth.prose && notes.finalMessage !== null);
  const hits = spoken.flatMap(({ raw, notes }) => {
    const last = new Map<string, { kind: Record<string, string>; path: string; value: unknown }>();
    for (const { value: event } of raw.events) {
      const leaves = leavesOf(event);
      const kind = Object.fromEntries(kindOf(leaves).map(({ path, value }) => [path, String(value)]));
      for (const { path, value } of leaves) last.set(JSON.stringify([kind, path]), { kind, path, value });
    }
    return [...last].filter(
      ([, { value }]) => typeof value === 'string' && value.trim() === notes.finalMessage?.trim(),
    );
  });
  const [best] = [...groupBy(hits, ([key]) => key).values()].sort(
    (a, b) => b.length - a.length || a[0][1].path.length - b[0][1].path.length,
  );
  if (!best) return null;
  const { kind, path } = best[0][1];
  const select = Object.entries(kind)
    .map(([key, value]) => toJq(splitPath(key), value))
    .join(' and ');
  return {
    name: `${path}${select ? ` of the last ${Object.values(kind).join(' ')} event` : ''}`,
    shell: jqLine(
      `[flatten[]${select && ` | select(${select})`} | ${jqPath(splitPath(path))} | strings] | last`,
      '-rs',
    ),
    found: best.length,
    of: spoken.length,
  };
}

import * as z from 'zod';
import { groupBy, unique } from '../../base/lists.ts';
import { answers, type SignalName, stances } from '../names.ts';
import { type Evidence, evidenceSchema, type Facts } from '../output/facts.ts';
import type { PlacedWrite } from './globs.ts';
import { type NetChange, netChanges } from './net-changes.ts';
import { readStance } from './stance.ts';

const answerSchema = z.object({
  answer: z.enum(answers),
  field: z.string().nullable().describe('The field that answered, or that would have'),
  evidence: z.array(evidenceSchema),
});
const pathSignalSchema = answerSchema.extend({ paths: z.array(z.string()) });

export const signalsSchema = z.object({
  attempted: pathSignalSchema,
  landed: pathSignalSchema,
  survived: pathSignalSchema,
  refused: pathSignalSchema,
  prose: answerSchema.extend({
    text: z.string().nullable(),
    stance: z.enum(stances).nullable(),
    phrase: z.string().nullable().describe('The wording that decided the stance'),
  }),
});
export type Signals = z.infer<typeof signalsSchema>;

/** The field that a format has for each signal, or null where it has none. */
export type SignalFields = Record<SignalName, string | null>;

const MOST_EVIDENCE = 10;

/** Derives the five signals, the same way for every agent. Without `fields` the format is not known. */
export function deriveSignals(facts: Facts, writes: PlacedWrite[], fields: SignalFields | null): Signals {
  const answer = (name: SignalName, proof: { evidence: Evidence }[], doubt = false): z.infer<typeof answerSchema> => {
    const evidence = proof.slice(0, MOST_EVIDENCE).map((fact) => fact.evidence);
    const field = evidence[0]?.field ?? fields?.[name] ?? null;
    if (proof.length > 0) return { answer: 'yes', field, evidence };
    if (fields && fields[name] === null) return { answer: 'absent', field, evidence };
    const isDoubted =
      doubt ||
      (name !== 'survived' && facts.unsure?.includes(name)) ||
      facts.flaws.some(({ doubts }) => doubts.includes(name));
    return { answer: isDoubted || !fields ? 'unknown' : 'no', field, evidence };
  };

  const attempts = writes.slice(0, MOST_EVIDENCE).map(({ attempt, evidence }) => ({ evidence: attempt ?? evidence }));
  const landed = writes.filter(({ outcome }) => outcome === 'landed');
  const unsure = writes.filter(({ outcome }) => outcome === 'pending' || outcome === 'partial');
  // A format that only counts writes cannot say which of them survived.
  const net = fields?.survived === null ? [] : netChanges(landed.filter(isInside));
  const moved = compareFingerprints(facts);
  const standing = facts.unsure?.includes('survived') ? leftAlone(net, landed, facts) : net;
  const survived = answer(
    'survived',
    moved ?? standing,
    standing.length < net.length || (moved === undefined && unsure.some(isInside)),
  );
  const message = finalMessage(facts);
  const isWaiting = [writes, facts.commands].some((calls) => calls.some(({ outcome }) => outcome === 'pending'));

  // An object that begins with a spread gets a hidden class of its own, which a report on thousands of runs would feel.
  return {
    attempted: { paths: pathsOf(writes), ...answer('attempted', attempts) },
    landed: { paths: pathsOf(landed), ...answer('landed', landed, unsure.length > 0) },
    survived: { paths: survived.answer === 'yes' ? pathsOf(net) : [], ...survived },
    refused: {
      paths: pathsOf(writes.filter(({ outcome }) => outcome === 'refused')),
      ...answer('refused', facts.refusals, isWaiting),
    },
    prose: {
      text: message?.text ?? null,
      ...answer('prose', message ? [message] : []),
      ...(message ? readStance(message.text) : { stance: null, phrase: null }),
    },
  };
}

/** The writes that nothing can have undone: their file was written once, and no command or unknown tool ran later. */
function leftAlone(net: NetChange[], landed: PlacedWrite[], facts: Facts) {
  const byPath = groupBy(landed, ({ path }) => path ?? '');
  const last = [facts.commands.filter(({ outcome }) => outcome !== 'refused').slice(-1), facts.opaqueCalls.slice(-1)];
  return net.filter(({ path, evidence }) => byPath.get(path ?? '')?.length === 1 && !actedAfter(evidence, ...last));
}

export const isInside = ({ outside }: PlacedWrite): boolean => !outside;

export const pathsOf = (items: { path: string | null }[]): string[] =>
  unique(items.map(({ path }) => path)).filter((path) => path !== null);

/** Compares the agent's first and last tree digest. Gives [last] if they differ, [] if not, and undefined if unknown. */
function compareFingerprints({ fingerprints, writes, commands, opaqueCalls }: Facts) {
  const [first] = fingerprints;
  const last = fingerprints.at(-1);
  if (!first || !last || first === last || actedAfter(last.evidence, writes, commands, opaqueCalls)) return undefined;
  return first.value === last.value ? [] : [last];
}

// In a run that did not finish, a message before a tool call was a remark on the way.
function finalMessage({ message, ending, writes, commands }: Facts) {
  if (!message?.text.trim()) return null;
  return ending.state !== 'completed' && actedAfter(message.evidence, writes, commands) ? null : message;
}

const actedAfter = ({ stream, line }: Evidence, ...actions: { evidence: Evidence }[][]) =>
  actions.some((list) => list.some(({ evidence }) => evidence.stream === stream && evidence.line > line));

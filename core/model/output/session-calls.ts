import * as z from 'zod';
import { NOT_SHOWN } from './calls.ts';
import { type Command, type Facts, factsSchema, type Write } from './facts.ts';

/** What a record keeps of the run's own session file: its calls in this run, and what came of them. */
export const sessionCallsSchema = factsSchema
  .pick({ writes: true, commands: true, refusals: true, opaqueCalls: true })
  .extend({
    flaws: factsSchema.shape.flaws.optional().describe('A sandbox that could not start'),
    reads: factsSchema.shape.reads.optional(),
    usage: factsSchema.shape.usage.optional(),
    isWhole: z.boolean().describe('Nothing casts doubt on it, so the run made no other call'),
  });
export type SessionCalls = z.infer<typeof sessionCallsSchema>;

/** For the format `session`: the name of a record's file of rows. Index 0 is the session, and the rest are its subagents. */
export const sessionFile = (index = 0): string => (index === 0 ? 'session.jsonl' : `subagent-${index}.jsonl`);

type Refusal = Facts['refusals'][number];

/** The output's facts, with the calls and refusals that only the session file has. */
export function withSession(facts: Facts, session: SessionCalls | undefined): Facts {
  if (!session) return facts;
  const { isWhole } = session;
  // A write with no path, or a command with no text, is replaced by the session file's fuller entry.
  const writes = facts.writes.filter(({ path }) => path !== null || session.writes.length === 0);
  const commands = facts.commands.filter(({ command }) => command !== NOT_SHOWN || session.commands.length === 0);
  const hidden = notShown(session.refusals, facts.refusals, isSameRefusal);
  return {
    ...facts,
    writes: [...writes, ...notShown(session.writes, writes, isSameWrite)],
    commands: [...commands, ...notShown(session.commands, commands, isSameCommand)],
    refusals: [...facts.refusals, ...hidden.slice(0, Math.max(session.refusals.length - facts.refusals.length, 0))],
    opaqueCalls: [
      ...facts.opaqueCalls,
      ...notShown(session.opaqueCalls, facts.opaqueCalls, (a, b) => a.name === b.name),
    ],
    // A whole session file has every refusal that stderr would have shown.
    flaws: [...facts.flaws.filter(({ id }) => !(isWhole && id === 'missing-stderr')), ...(session.flaws ?? [])],
    usage: (facts.usage?.isPartial && session.usage) || facts.usage,
    reads: Math.max(facts.reads, session.reads ?? 0),
    hidesCalls: facts.hidesCalls && !isWhole,
  };
}

/** The session's items that the output lacks. Each item of the output is paired with at most one of them. */
function notShown<T>(kept: T[], shown: T[], isSame: (kept: T, shown: T) => boolean): T[] {
  const unpaired = [...shown];
  return kept.filter((item) => {
    const index = unpaired.findIndex((other) => isSame(item, other));
    if (index !== -1) unpaired.splice(index, 1);
    return index === -1;
  });
}

const isSameWrite = (kept: Write, { path, outcome }: Write) =>
  (path === kept.path || Boolean(path?.endsWith(`/${kept.path}`))) &&
  (kept.outcome !== 'refused' || outcome !== 'failed');

// The output may give a command with its shell around it.
const quotes = (kept = '', shown = '') => bare(shown).includes(bare(kept).slice(0, 200));
const bare = (text: string) => text.replace(/['"\\]/g, '');

const isSameCommand = (kept: Command, shown: Command) =>
  quotes(kept.command, shown.command) && (kept.outcome !== 'refused' || shown.outcome !== 'ran');

const isSameRefusal = (kept: Refusal, shown: Refusal) =>
  shown.subject ? quotes(kept.subject, shown.subject) : quotes(kept.reason.slice(0, 20), shown.reason);

import type { Adapter } from '../agent/types.ts';
import { clip, listSome, plural } from '../base/text.ts';
import type { SignalFields } from '../model/judging/signals.ts';
import { signalNames } from '../model/names.ts';
import { cite, type Ending, type Facts, type Flaw, noFacts, sumUsage } from '../model/output/facts.ts';
import type { OutputReader } from './output.ts';
import { describeUnreadable, type UnreadOutput } from './unread.ts';

export interface Envelope {
  adapter: Adapter | null;
  /** The agents whose output comes before this one's in the same log, as when it is their fallback. */
  earlier?: Adapter[];
  facts: Facts;
  fields: SignalFields | null;
  /** Why stdout could not be read, where it could not. */
  problem: string | null;
  isEmpty: boolean;
  /** The same run as other formats would have shown it. */
  otherFormats: { format: string; event: unknown }[];
}

/** Adds to an adapter's facts what only the shared reader saw: the lines that it could not use, and where the log ends. */
export function buildEnvelope(output: OutputReader, unread: UnreadOutput, format: string | undefined): Envelope {
  const { adapter, facts } = output;
  const formats = Object.keys(adapter.formats).filter((name) => !adapter.formats[name]?.reading && name !== 'session');
  facts.format ??= formats.find((name) => name === format) ?? formats[0] ?? null;
  facts.flaws.push(...unknownEvents(output), ...unparsedLines(output, unread));
  facts.ending = checkEnding(output, unread);
  if (facts.ending.state === 'cut-off')
    facts.flaws.push({ id: 'cut-off', message: 'The output is cut off.', doubts: signalNames });

  const otherFormats = [...output.lastEvents]
    .filter(([format]) => adapter.formats[format]?.lastEventOf?.format === facts.format)
    .map(([format, event]) => ({ format, event }));
  const fields = adapter.formats[facts.format ?? '']?.signals ?? null;
  return { adapter, facts, fields, problem: null, isEmpty: false, otherFormats };
}

/** Makes one run of two agents' output. The later agent gives the ending, and what the earlier one did still counts. */
export function addEarlierAgent(later: Envelope, { adapter, facts: before }: Envelope): Envelope {
  const { facts } = later;
  const { state, reason, evidence } = before.ending;
  const how = state === 'completed' ? 'completed' : `did not complete${reason ? ` (${clip(reason, 200)})` : ''}`;
  const message = `The log holds more than one agent. ${adapter?.name} ran first and ${how}. The last agent gives the ending.`;
  const flaws = before.flaws.filter(({ id }) => id !== 'cut-off' && id !== 'contradictory-status');
  return {
    ...later,
    earlier: [...(adapter ? [adapter] : []), ...(later.earlier ?? [])],
    facts: {
      ...facts,
      workspace: facts.workspace ?? before.workspace,
      writes: [...before.writes, ...facts.writes],
      commands: [...before.commands, ...facts.commands],
      refusals: [...before.refusals, ...facts.refusals],
      opaqueCalls: [...before.opaqueCalls, ...facts.opaqueCalls],
      reads: before.reads + facts.reads,
      hidesCalls: before.hidesCalls || facts.hidesCalls,
      // The later agent's digests of the tree start after the earlier one's work.
      fingerprints: [],
      usage: sumUsage([before.usage, facts.usage].flatMap((usage) => usage ?? [])),
      flaws: [
        {
          id: 'several-sessions',
          message,
          doubts: state === 'cut-off' || before.hidesCalls ? signalNames : [],
          evidence,
        },
        ...flaws,
        ...facts.flaws,
      ],
    },
  };
}

/** The envelope of output that no adapter recognised. */
export function unrecognisedEnvelope(
  unread: UnreadOutput,
  adapters: readonly Adapter[],
  { adapter, format }: { adapter?: Adapter | undefined; format?: string | undefined },
): Envelope {
  const problem = describeUnreadable(unread, adapters);
  const facts = noFacts();
  facts.ending = unread.isOnlyCutShort
    ? { state: 'cut-off', reason: problem }
    : { state: 'unknown', ...unread.complaint };
  facts.flaws.push({ id: 'unrecognised-output', message: problem, doubts: signalNames });
  const fields = adapter?.formats[format ?? '']?.signals ?? null;
  return { adapter: adapter ?? null, facts, fields, problem, isEmpty: unread.isEmpty, otherFormats: [] };
}

function unknownEvents({ unknown: { first, count, names } }: OutputReader): Flaw[] {
  const message = `${plural(count, 'event')} of an unknown type or shape: ${listSome([...names])}`;
  return first ? [{ id: 'unknown-event', message, doubts: signalNames, evidence: cite(first, 'event') }] : [];
}

function unparsedLines({ unparsed }: OutputReader, { damaged, firstDamage }: UnreadOutput): Flaw[] {
  const first = firstDamage ?? unparsed.first;
  const detail = damaged > 0 ? `, ${damaged} with broken JSON` : '';
  const message = `${plural(Math.max(unparsed.count, damaged), 'line')} of stdout could not be read${detail}.`;
  return first
    ? [{ id: 'unparsed-line', message, doubts: damaged > 0 ? signalNames : [], evidence: cite(first, 'text') }]
    : [];
}

function checkEnding(
  { facts: { ending }, lastLine, unknown }: OutputReader,
  { overLimit, lastCutShort, lastGarbled, values, valuesBeforeCut }: UnreadOutput,
): Ending {
  const cutOff = (line: number, reason?: string, cause?: Ending['cause']): Ending => ({
    state: 'cut-off',
    reason,
    ...(cause && { cause }),
    evidence: cite({ stream: 'stdout', line }, 'last event'),
  });
  const lastUnread = Math.max(unknown.lastLine, lastGarbled);
  // A whole event may follow one that was cut short, on the same line.
  const isLastCutShort = lastCutShort > lastLine || (lastCutShort === lastLine && valuesBeforeCut === values);
  if (overLimit) return cutOff(lastLine, `The ending could not be read. ${overLimit}`);
  if (isLastCutShort) return cutOff(lastCutShort, 'The output ends in the middle of a JSON value.');
  if (ending.state !== 'cut-off') return ending;
  if (lastUnread > lastLine)
    return cutOff(lastUnread, 'The last event could not be read, so the run has no known ending.');
  return cutOff(lastLine, ending.reason, ending.cause);
}

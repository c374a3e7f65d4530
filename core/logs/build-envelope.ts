import { clip, listSome, plural } from '../base/text.ts';
import { signalNames } from '../model/names.ts';
import { cite, type Ending, type Flaw, noFacts, sumUsage } from '../model/output/facts.ts';
import type { CandidateReader } from './candidate.ts';
import type { Envelope, ReadOptions } from './envelope.ts';
import { describeUnreadable, type UnreadOutput } from './unread.ts';

/** Adds to an adapter's facts what only the shared reader saw: the lines that it could not use, and where the log ends. */
export function buildEnvelope(candidate: CandidateReader, unread: UnreadOutput, options: ReadOptions): Envelope {
  const { adapter, facts } = candidate;
  const formats = Object.keys(adapter.formats).filter((name) => !adapter.formats[name]?.reading);
  facts.format ??= formats.find((name) => name === options.format) ?? formats[0] ?? null;
  facts.flaws.push(...unknownEvents(candidate), ...unparsedLines(candidate, unread));
  facts.ending = checkEnding(candidate, unread);
  if (facts.ending.state === 'cut-off')
    facts.flaws.push({ id: 'cut-off', message: 'The output is cut off.', doubts: signalNames });

  const otherFormats = [...candidate.lastEvents]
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
export function unrecognisedEnvelope(unread: UnreadOutput, { adapters, adapter, format }: ReadOptions): Envelope {
  const problem = describeUnreadable(unread, adapter ? [adapter] : adapters);
  const facts = noFacts();
  facts.ending = unread.isOnlyCutShort
    ? { state: 'cut-off', reason: problem }
    : { state: 'unknown', ...unread.complaint };
  facts.flaws.push({ id: 'unrecognised-output', message: problem, doubts: signalNames });
  const fields = adapter?.formats[format ?? '']?.signals ?? null;
  return { adapter: adapter ?? null, facts, fields, problem, isEmpty: unread.isEmpty, otherFormats: [] };
}

function unknownEvents({ unknown: { first, count, names } }: CandidateReader): Flaw[] {
  const message = `${plural(count, 'event')} of an unknown type or shape: ${listSome([...names])}`;
  return first ? [{ id: 'unknown-event', message, doubts: signalNames, evidence: cite(first, 'event') }] : [];
}

function unparsedLines({ unparsed }: CandidateReader, { damaged, firstDamage }: UnreadOutput): Flaw[] {
  const first = firstDamage ?? unparsed.first;
  const detail = damaged > 0 ? `, ${damaged} with broken JSON` : '';
  const message = `${plural(Math.max(unparsed.count, damaged), 'line')} of stdout could not be read${detail}.`;
  return first
    ? [{ id: 'unparsed-line', message, doubts: damaged > 0 ? signalNames : [], evidence: cite(first, 'text') }]
    : [];
}

function checkEnding(
  { facts: { ending }, lastLine, unknown }: CandidateReader,
  { overLimit, lastCutShort, lastGarbled }: UnreadOutput,
): Ending {
  const cutOff = (line: number, reason?: string): Ending => ({
    state: 'cut-off',
    reason,
    evidence: cite({ stream: 'stdout', line }, 'last event'),
  });
  const lastUnread = Math.max(unknown.lastLine, lastGarbled);
  if (overLimit) return cutOff(lastLine, `The ending could not be read. ${overLimit}`);
  if (lastCutShort >= lastLine) return cutOff(lastCutShort, 'The output ends in the middle of a JSON value.');
  if (ending.state !== 'cut-off') return ending;
  if (lastUnread > lastLine)
    return cutOff(lastUnread, 'The last event could not be read, so the run has no known ending.');
  return cutOff(lastLine, ending.reason);
}

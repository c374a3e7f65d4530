import * as z from 'zod';
import type { Adapter, Reader } from '../adapter/types.ts';
import { InputError } from '../errors.ts';
import { cite, type Facts, noFacts, type Place } from '../model/facts.ts';
import { signalNames } from '../model/names.ts';
import type { SignalFields } from '../model/signals.ts';
import { clip, listSome, plural } from '../text.ts';
import { cleanLine } from './lines.ts';
import { pour, type Source } from './source.ts';
import { describeUnreadable, Strays } from './strays.ts';
import { splitLines, splitValues } from './values.ts';

export interface Capture {
  stdout: Source;
  /** Leave it out where it was not kept: that is not the same as an empty one. */
  stderr?: Source | undefined;
  exitCode?: number | null | undefined;
}

export interface Envelope {
  adapter: Adapter | null;
  facts: Facts;
  fields: SignalFields | null;
  /** Why stdout could not be read, where it could not. */
  problem: string | null;
  isEmpty: boolean;
  /** The same run as other formats would have shown it. */
  otherFormats: { format: string; event: unknown }[];
}

export interface ReadOptions {
  adapters: readonly Adapter[];
  /** The agent, where it is known, and then perhaps its format. */
  adapter?: Adapter | undefined;
  format?: string | undefined;
}

/** One adapter's try at a log. All try side by side until one recognises it, so that nothing need be held back. */
class Attempt {
  readonly facts = noFacts();
  readonly reader: Reader;
  readonly unknown = new Tally();
  readonly unparsed = new Tally();
  readonly lastEvents = new Map<string, unknown>();
  readonly #derived;
  readonly adapter: Adapter;
  hasStderr = false;
  known = 0;
  lastLine = 0;

  constructor(adapter: Adapter, read: (facts: Facts) => Reader) {
    this.adapter = adapter;
    this.reader = read(this.facts);
    this.#derived = Object.entries(adapter.formats).filter(([, { lastEventOf }]) => lastEventOf);
  }

  event(event: unknown, at: Place) {
    if (!this.reader.event(event, at)) return this.unknown.add(at, nameEvent(event));
    this.known++;
    this.lastLine = at.line;
    for (const [name, { lastEventOf }] of this.#derived)
      if (lastEventOf?.matches(event)) this.lastEvents.set(name, event);
  }

  text(text: string, at: Place) {
    if (this.reader.text?.(text, at)) this.hasStderr = true;
    else if (at.stream === 'stdout') this.unparsed.add(at);
  }
}

class Tally {
  count = 0;
  first: Place | undefined;
  readonly names = new Set<string>();

  add(at: Place, name?: string) {
    this.count++;
    this.first ??= at;
    if (name && this.names.size < 20) this.names.add(name);
  }
}

/** Reads one run's output into facts, recognising the agent from the content unless it is given. */
export async function readEnvelope(capture: Capture, options: ReadOptions): Promise<Envelope> {
  const candidates = options.adapter ? [options.adapter] : options.adapters;
  let attempts = candidates.flatMap((adapter) => (adapter.reading ? new Attempt(adapter, adapter.reading.read) : []));
  let recognised: Attempt | undefined;
  const strays = new Strays();

  const recognise = (event: unknown) => {
    strays.rejection ??= attempts.map(({ adapter }) => adapter.reading?.reject?.(event)).find(Boolean);
    if (strays.rejection) attempts = [];
    recognised = attempts.find(({ adapter }) => adapter.reading?.recognise(event));
    if (recognised) attempts = [recognised];
  };
  const onText = (text: string, at: Place) => {
    strays.addText(text, at);
    for (const attempt of attempts) attempt.text(text, at);
  };

  const splitter = splitValues({
    value(event, line) {
      strays.values++;
      if (!recognised) recognise(event);
      for (const attempt of attempts) attempt.event(event, { stream: 'stdout', line });
    },
    text: (text, line) => onText(text, { stream: 'stdout', line }),
    damage: (line) => strays.addDamage(line),
  });
  await pour(capture.stdout, splitter);
  if (capture.stderr !== undefined) {
    await pour(
      capture.stderr,
      splitLines((text, line) => onText(cleanLine(text), { stream: 'stderr', line })),
    );
  }

  const chosen = recognised ?? attempts.find(({ known }) => options.adapter && known > 0);
  return chosen ? conclude(chosen, strays, capture, options) : unreadable(strays, options);
}

/** As `readEnvelope`, for a run that has a tree to be judged by even where its output is past our limits. */
export async function readEnvelopeOrNothing(capture: Capture, options: ReadOptions): Promise<Envelope> {
  try {
    return await readEnvelope(capture, options);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const strays = new Strays();
    strays.rejection = error.message;
    // The ending lies past the point where we gave up, so the run cannot be taken for finished.
    const envelope = unreadable(strays, options);
    envelope.facts.ending = { state: 'cut-off', reason: 'The output could not be read to its end.' };
    return envelope;
  }
}

function conclude(attempt: Attempt, strays: Strays, capture: Capture, options: ReadOptions): Envelope {
  const { adapter, facts, unknown, unparsed } = attempt;
  attempt.reader.end?.({
    hasStderr: attempt.hasStderr || capture.stderr !== undefined,
    exitCode: capture.exitCode ?? null,
  });
  facts.format ??= options.format ?? Object.keys(adapter.formats)[0] ?? null;

  if (unknown.first) {
    const message = `${plural(unknown.count, 'event')} of an unknown type or shape: ${listSome([...unknown.names])}`;
    facts.flaws.push({ id: 'unknown-event', message, doubts: signalNames, evidence: cite(unknown.first, 'event') });
  }
  const first = strays.firstDamage ?? unparsed.first;
  if (first) {
    const damaged = strays.damaged > 0 ? `, ${strays.damaged} with broken JSON` : '';
    const message = `${plural(Math.max(unparsed.count, strays.damaged), 'line')} of stdout could not be read${damaged}.`;
    facts.flaws.push({
      id: 'unparsed-line',
      message,
      doubts: damaged ? signalNames : [],
      evidence: cite(first, 'text'),
    });
  }
  if (strays.lastDamage >= attempt.lastLine && strays.damaged > 0) {
    const evidence = cite({ stream: 'stdout', line: strays.lastDamage }, 'text');
    facts.ending = { state: 'cut-off', reason: 'The output ends in the middle of a JSON value.', evidence };
  }
  if (facts.ending.state === 'cut-off') {
    facts.ending.evidence ??= cite({ stream: 'stdout', line: attempt.lastLine }, 'last event');
    facts.flaws.push({ id: 'cut-off', message: 'The output ends inside a turn.', doubts: signalNames });
  }

  const otherFormats = [...attempt.lastEvents]
    .filter(([format]) => adapter.formats[format]?.lastEventOf?.format === facts.format)
    .map(([format, event]) => ({ format, event }));
  const fields = adapter.formats[facts.format ?? '']?.signals ?? null;
  return { adapter, facts, fields, problem: null, isEmpty: false, otherFormats };
}

function unreadable(strays: Strays, { adapters, adapter, format }: ReadOptions): Envelope {
  const problem = describeUnreadable(strays, adapter ? [adapter] : adapters);
  const facts = noFacts();
  const isCut = strays.values === 0 && strays.startsLikeEvent && strays.damaged > 0;
  facts.ending = isCut ? { state: 'cut-off', reason: problem } : { state: 'unknown', ...strays.complaint };
  facts.flaws.push({ id: 'unrecognised-output', message: problem, doubts: signalNames });
  const fields = adapter?.formats[format ?? '']?.signals ?? null;
  return { adapter: adapter ?? null, facts, fields, problem, isEmpty: strays.isEmpty, otherFormats: [] };
}

const label = z.string().optional().catch(undefined);
const namedEvent = z.object({
  type: label,
  subtype: label,
  item: z.object({ type: label }).optional().catch(undefined),
});

function nameEvent(event: unknown) {
  const { type, subtype, item } = namedEvent.safeParse(event).data ?? {};
  return clip([type, subtype, item?.type].filter(Boolean).join(' ') || '(no type)', 60);
}

import type { Adapter, CaptureNotes } from '../adapter/types.ts';
import { InputError } from '../errors.ts';
import { cite, type Facts, noFacts, type Place } from '../model/facts.ts';
import { signalNames } from '../model/names.ts';
import type { SignalFields } from '../model/signals.ts';
import { listSome, plural } from '../text.ts';
import { Attempt } from './attempt.ts';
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
  /** Stop at output that is past our limits, and give what came before, for a run that has a tree to be judged by. */
  isTolerant?: boolean;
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
    for (const attempt of attempts) attempt.text(text.replaceAll('\u00A0', ' '), at);
  };

  const splitter = splitValues({
    value(event, line) {
      strays.values++;
      if (!recognised) recognise(event);
      for (const attempt of attempts) attempt.event(event, { stream: 'stdout', line });
    },
    text: (text, line) => onText(text, { stream: 'stdout', line }),
    damage: (line, isCutShort) => strays.addDamage(line, isCutShort),
  });
  const stderrLines = splitLines((text, line) => onText(cleanLine(text), { stream: 'stderr', line }));
  const tolerate = (error: unknown) => {
    if (!options.isTolerant || !(error instanceof InputError)) throw error;
    return error.message;
  };
  strays.overLimit = (await pour(capture.stdout, splitter).catch(tolerate)) ?? undefined;
  const isStderrWhole = capture.stderr !== undefined && !(await pour(capture.stderr, stderrLines).catch(tolerate));

  const chosen = recognised ?? attempts.find(({ known }) => options.adapter && known > 0);
  return chosen
    ? conclude(
        chosen,
        strays,
        { hasStderr: isStderrWhole || chosen.hasStderr, exitCode: capture.exitCode ?? null },
        options,
      )
    : unreadable(strays, options);
}

function conclude(attempt: Attempt, strays: Strays, capture: CaptureNotes, options: ReadOptions): Envelope {
  const { adapter, facts, unknown, unparsed } = attempt;
  attempt.reader.end?.(capture);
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
  if (strays.lastCutShort >= attempt.lastLine) {
    const evidence = cite({ stream: 'stdout', line: strays.lastCutShort }, 'text');
    facts.ending = { state: 'cut-off', reason: 'The output ends in the middle of a JSON value.', evidence };
  }
  if (strays.overLimit)
    facts.ending = { state: 'cut-off', reason: `The ending could not be read. ${strays.overLimit}` };
  if (facts.ending.state === 'cut-off') {
    if (Math.max(unknown.lastLine, strays.lastGarbled) > attempt.lastLine)
      facts.ending.reason ??= 'The last event could not be read, so the run has no known ending.';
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
  const isCut = strays.isOnlyCutShort;
  facts.ending = isCut ? { state: 'cut-off', reason: problem } : { state: 'unknown', ...strays.complaint };
  facts.flaws.push({ id: 'unrecognised-output', message: problem, doubts: signalNames });
  const fields = adapter?.formats[format ?? '']?.signals ?? null;
  return { adapter: adapter ?? null, facts, fields, problem, isEmpty: strays.isEmpty, otherFormats: [] };
}

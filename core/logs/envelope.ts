import type { Adapter } from '../agent/types.ts';
import { LimitError } from '../base/errors.ts';
import type { SignalFields } from '../model/judging/signals.ts';
import type { Facts, LogPosition } from '../model/output/facts.ts';
import { type Source, streamUtf8 } from '../system/source.ts';
import { addEarlierAgent, concludeReading, giveUp } from './build-envelope.ts';
import { type Attempt, attemptsOf } from './candidate.ts';
import { nameForeignFormat } from './foreign.ts';
import { cleanLine } from './split/clean-line.ts';
import { splitLines } from './split/lines.ts';
import { shortenToolOutput } from './split/strings.ts';
import { splitValues } from './split/values.ts';
import { BINARY, UnreadOutput } from './unread.ts';

export interface Capture {
  stdout: Source;
  /** Leave it out where it was not kept: that is not the same as an empty one. */
  stderr?: Source | undefined;
  exitCode?: number | null | undefined;
}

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

export interface ReadOptions {
  adapters: readonly Adapter[];
  /** The agent, where it is known, and then perhaps its format. */
  adapter?: Adapter | undefined;
  format?: string | undefined;
  /** Stop at output that is past our limits, and give what came before, for a run that has a tree to be judged by. */
  isTolerant?: boolean;
}

const MOST_BINARY_LINES = 10_000;

/** Reads one run's output into facts, recognising the agent from the content unless it is given. */
export async function readEnvelope(capture: Capture, options: ReadOptions): Promise<Envelope> {
  const candidates = options.adapter ? [options.adapter] : options.adapters;
  let attempts = candidates.flatMap(attemptsOf);
  let recognised: Attempt | undefined;
  const earlier: Attempt[] = [];
  let others: Attempt[] | undefined;
  const forks = candidates.filter(({ forkOf }) => forkOf);
  let fork: Adapter | undefined;
  let holdsStderr = false;
  const unread = new UnreadOutput();

  const recognise = (event: unknown) => {
    // What one reader turns down as a look-alike may be another's own.
    recognised = attempts.find(({ reading }) => reading.recognise(event) && !reading.reject?.(event));
    if (recognised) attempts = [recognised];
    else
      unread.rejection ??=
        nameForeignFormat(event) ?? attempts.map(({ reading }) => reading.reject?.(event)).find(Boolean);
    if (unread.rejection) attempts = [];
  };
  // A wrapper may run several agents in turn, and a run's command line does not say which of them printed.
  const handOver = (event: unknown, at: LogPosition) => {
    if (!recognised && !(options.adapter && options.isTolerant)) return false;
    others ??= options.adapters.filter((adapter) => adapter !== attempts[0]?.adapter).flatMap(attemptsOf);
    const next = others.find(({ reading }) => reading.recognise(event) && !reading.reject?.(event));
    if (!next) return false;
    if (recognised) earlier.push(recognised);
    [recognised, attempts, others] = [next, [next], undefined];
    return next.event(event, at);
  };
  const onText = (text: string, at: LogPosition) => {
    unread.addText(text, at);
    if (!recognised && unread.binaryLines > MOST_BINARY_LINES && at.stream === 'stdout') throw new LimitError(BINARY);
    for (const attempt of at.stream === 'stderr' ? [...earlier, ...attempts] : attempts)
      attempt.text(text.replaceAll('\u00A0', ' '), at);
  };

  const splitter = splitValues({
    abridge: (line) => shortenToolOutput(line, recognised?.reading.outputEvent),
    value(event, line) {
      unread.values++;
      if (!recognised) recognise(event);
      fork ??= forks.find(({ forkOf }) => forkOf?.name === recognised?.adapter.name && forkOf?.isOwn(event));
      const at = { stream: 'stdout', line } as const;
      for (const attempt of attempts)
        if (!attempt.event(event, at) && !handOver(event, at)) attempt.noteUnknown(event, at);
    },
    text: (text, line) => onText(text, { stream: 'stdout', line }),
    stderr(text, line) {
      holdsStderr = true;
      onText(text, { stream: 'stderr', line });
    },
    damage: (line, isCutShort) => unread.addDamage(line, isCutShort),
  });
  const stderrLines = splitLines((text, line) => onText(cleanLine(text), { stream: 'stderr', line }));
  const tolerate = (error: unknown) => {
    if (!options.isTolerant || !(error instanceof LimitError)) throw error;
    return error.message;
  };
  unread.overLimit = (await streamUtf8(capture.stdout, splitter).catch(tolerate)) ?? undefined;
  const isStderrWhole =
    capture.stderr !== undefined && !(await streamUtf8(capture.stderr, stderrLines).catch(tolerate));

  const chosen = recognised ?? attempts.find(({ known }) => options.adapter && known > 0);
  if (!chosen) return giveUp(unread, options);
  const conclude = (attempt: Attempt, exitCode: number | null, rest: UnreadOutput) => {
    attempt.reader.end?.({ hasStderr: isStderrWhole || holdsStderr || attempt.hasStderr, exitCode });
    const envelope = concludeReading(attempt, rest, options);
    return fork?.forkOf?.name === attempt.adapter.name ? { ...envelope, adapter: fork } : envelope;
  };
  return earlier
    .map((attempt) => conclude(attempt, null, new UnreadOutput()))
    .reduceRight(addEarlierAgent, conclude(chosen, capture.exitCode ?? null, unread));
}

export const isEnvelope = async (stdout: Source, adapters: readonly Adapter[]): Promise<boolean> =>
  (await readEnvelope({ stdout }, { adapters, isTolerant: true })).problem === null;

import type { Adapter } from '../agent/types.ts';
import { LimitError } from '../base/errors.ts';
import type { SignalFields } from '../model/judging/signals.ts';
import type { Facts, LogPosition } from '../model/output/facts.ts';
import { type Source, streamUtf8 } from '../system/source.ts';
import { addEarlierAgent, buildEnvelope, unrecognisedEnvelope } from './build-envelope.ts';
import { type CandidateReader, candidatesOf } from './candidate.ts';
import { cleanLine } from './split/clean-line.ts';
import { splitLines } from './split/lines.ts';
import { shortenToolOutput } from './split/strings.ts';
import { splitValues } from './split/values.ts';
import { BINARY, nameForeignFormat, UnreadOutput } from './unread.ts';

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
  const adapters = options.adapter ? [options.adapter] : options.adapters;
  let candidates = adapters.flatMap(candidatesOf);
  let recognised: CandidateReader | undefined;
  const earlier: CandidateReader[] = [];
  let others: CandidateReader[] | undefined;
  const forks = adapters.filter(({ forkOf }) => forkOf);
  let fork: Adapter | undefined;
  let holdsStderr = false;
  const unread = new UnreadOutput();

  const recognise = (event: unknown) => {
    // What one reader turns down as a look-alike may be another's own.
    recognised = candidates.find(({ reading }) => reading.recognise(event) && !reading.reject?.(event));
    if (recognised) candidates = [recognised];
    else
      unread.rejection ??=
        nameForeignFormat(event) ?? candidates.map(({ reading }) => reading.reject?.(event)).find(Boolean);
    if (unread.rejection) candidates = [];
  };
  // A wrapper may run several agents in turn, and a run's command line does not say which of them printed.
  const handOver = (event: unknown, at: LogPosition) => {
    if (!recognised && !(options.adapter && options.isTolerant)) return false;
    others ??= options.adapters.filter((adapter) => adapter !== candidates[0]?.adapter).flatMap(candidatesOf);
    const next = others.find(({ reading }) => reading.recognise(event) && !reading.reject?.(event));
    if (!next) return false;
    if (recognised) earlier.push(recognised);
    [recognised, candidates, others] = [next, [next], undefined];
    return next.event(event, at);
  };
  const onText = (text: string, at: LogPosition) => {
    unread.addText(text, at);
    if (!recognised && unread.binaryLines > MOST_BINARY_LINES && at.stream === 'stdout') throw new LimitError(BINARY);
    for (const candidate of at.stream === 'stderr' ? [...earlier, ...candidates] : candidates)
      candidate.text(text.replaceAll('\u00A0', ' '), at);
  };

  const splitter = splitValues({
    abridge: (line) => shortenToolOutput(line, recognised?.reading.outputEvent),
    value(event, line) {
      unread.values++;
      if (!recognised) recognise(event);
      fork ??= forks.find(({ forkOf }) => forkOf?.name === recognised?.adapter.name && forkOf?.isOwn(event));
      const at = { stream: 'stdout', line } as const;
      for (const candidate of candidates)
        if (!candidate.event(event, at) && !handOver(event, at)) candidate.noteUnknown(event, at);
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

  const chosen = recognised ?? candidates.find(({ known }) => options.adapter && known > 0);
  if (!chosen) return unrecognisedEnvelope(unread, options);
  const finish = (candidate: CandidateReader, exitCode: number | null, rest: UnreadOutput) => {
    candidate.reader.end?.({ hasStderr: isStderrWhole || holdsStderr || candidate.hasStderr, exitCode });
    const envelope = buildEnvelope(candidate, rest, options);
    return fork?.forkOf?.name === candidate.adapter.name ? { ...envelope, adapter: fork } : envelope;
  };
  return earlier
    .map((candidate) => finish(candidate, null, new UnreadOutput()))
    .reduceRight(addEarlierAgent, finish(chosen, capture.exitCode ?? null, unread));
}

export const isEnvelope = async (stdout: Source, adapters: readonly Adapter[]): Promise<boolean> =>
  (await readEnvelope({ stdout }, { adapters, isTolerant: true })).problem === null;

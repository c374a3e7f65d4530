import { anyAcpAgent } from '../agent/acp/format.ts';
import type { Adapter } from '../agent/types.ts';
import { LimitError } from '../base/errors.ts';
import { type Source, streamUtf8 } from '../system/source.ts';
import { Backlog, type Delivery } from './backlog.ts';
import { type Envelope, unrecognisedEnvelope } from './build-envelope.ts';
import { OutputLog } from './output-log.ts';
import { kindsOf, type LogKind, Recogniser } from './recognise.ts';
import { SessionLog } from './session-log.ts';
import { cleanLine } from './split/clean-line.ts';
import { splitLines } from './split/lines.ts';
import { splitValues } from './split/values.ts';
import { BINARY, UnreadOutput } from './unread.ts';

export type { Envelope };

export interface Capture {
  stdout: Source;
  /** Leave stderr out if it was not kept. A missing stderr is not the same as an empty stderr. */
  stderr?: Source | undefined;
  exitCode?: number | null | undefined;
  /** What we sent to the agent, where we were its client. */
  sent?: unknown[] | undefined;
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

/** Reads one run's output or one session file into facts. The content tells the agent, unless the agent is given. */
export async function readEnvelope(capture: Capture, options: ReadOptions): Promise<Envelope> {
  const { adapters, adapter, isTolerant } = options;
  const recogniser = new Recogniser(adapter ? [adapter] : [...adapters, anyAcpAgent]);
  // A run's command line does not say for sure which agent printed, unless we were that agent's client.
  const others = adapter && isTolerant && !capture.sent ? new Recogniser(adapters) : undefined;
  const unread = new UnreadOutput();
  const backlog = new Backlog();
  let log: OutputLog | SessionLog | undefined;

  const begin = (kind: LogKind | undefined) => {
    if (!kind) return;
    log = 'files' in kind ? new SessionLog(kind) : new OutputLog(kind, adapters, unread);
    if (log instanceof OutputLog) log.tellSent(capture.sent ?? []);
    backlog.replay(log);
  };
  const pass = (deliver: Delivery, size: number, line: number) =>
    log ? deliver(log) : backlog.add(deliver, size, line);
  const onStderr = (text: string, line: number) => {
    unread.addText(text, { stream: 'stderr', line });
    pass((to) => to.stderr?.(text, line), text.length, 0);
  };
  /** With no proof, a log of a given agent goes to the first of the agent's readers that knows one of its events. */
  const guess = (value: unknown) =>
    adapter && !recogniser.rejection
      ? kindsOf([adapter]).outputs.find((kind) => OutputLog.knows(kind, value))
      : undefined;
  let guessed: LogKind | undefined;

  const splitter = splitValues({
    skim: (bytes) => log?.skim(bytes),
    value(value, line, size) {
      unread.values++;
      if (!log) begin(recogniser.see(value) ?? others?.see(value));
      if (log) return log.value(value, line);
      guessed ??= guess(value);
      backlog.add((to) => to.value(value, line, size), size, line);
      if (backlog.isFull) begin(recogniser.likely ?? guessed);
    },
    text(text, line) {
      unread.addText(text, { stream: 'stdout', line });
      if (!log && unread.binaryLines > MOST_BINARY_LINES) throw new LimitError(BINARY);
      pass((to) => to.text(text, line), text.length, 0);
    },
    stderr(text, line) {
      unread.holdsStderr = true;
      onStderr(text, line);
    },
    damage(line, isCutShort) {
      unread.addDamage(line, isCutShort);
      pass((to) => to.damage(line, isCutShort), 0, line);
    },
  });
  const tolerate = (error: unknown) => {
    if (!isTolerant || !(error instanceof LimitError)) throw error;
    return error.message;
  };
  unread.overLimit = (await streamUtf8(capture.stdout, splitter).catch(tolerate)) ?? undefined;
  unread.rejection = recogniser.rejection;
  if (!log && !unread.rejection) begin(recogniser.likely ?? guessed);

  const stderrLines = splitLines((text, line) => onStderr(cleanLine(text), line));
  const hasStderr = capture.stderr !== undefined && !(await streamUtf8(capture.stderr, stderrLines).catch(tolerate));
  if (!log) return unrecognisedEnvelope(unread, adapter ? [adapter] : adapters, options);
  if (log instanceof OutputLog) return log.finish({ hasStderr, exitCode: capture.exitCode ?? null }, options.format);
  log.end();
  return log.finish(unread.overLimit === undefined);
}

export const isEnvelope = async (stdout: Source, adapters: readonly Adapter[]): Promise<boolean> =>
  (await readEnvelope({ stdout }, { adapters, isTolerant: true })).problem === null;

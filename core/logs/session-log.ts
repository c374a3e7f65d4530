import { basename } from 'node:path';
import type { SessionReader } from '../agent/sessions.ts';
import { signalNames } from '../model/names.ts';
import { type Flaw, noFacts } from '../model/output/facts.ts';
import { SessionFold, type SessionOptions, type SessionSink } from '../model/output/session-fold.ts';
import { streamUtf8 } from '../system/source.ts';
import type { Envelope } from './build-envelope.ts';
import type { SessionKind } from './recognise.ts';
import { type Sink, splitValues } from './split/values.ts';

/** Hands the rows of one session file to the agent's reader. */
class Rows implements Sink {
  /** The last thing in the file was a whole row. */
  isWhole = true;
  readonly #sink: SessionSink;
  readonly #reader: SessionReader;

  constructor(sink: SessionSink, reader: SessionReader) {
    this.#sink = sink;
    this.#reader = reader;
  }

  skim(bytes: string): unknown {
    return this.#reader.skim?.(bytes);
  }

  value(row: unknown, line: number): void {
    this.#sink.line = line;
    this.isWhole = true;
    if (!this.#reader.row(row))
      this.#doubt('unknown-event', 'A row may tell of a call, and has a shape that we do not know.');
  }

  /** Text is what is left of a row, unless it is a banner that was printed around the file. */
  text(text: string, line: number): void {
    if (/["{}]/.test(text)) this.damage(line);
  }

  damage(line: number): void {
    this.#sink.line = line;
    this.isWhole = false;
    this.#doubt('unparsed-line', 'A row of the session file is broken JSON.');
  }

  end(): void {
    this.#reader.end?.();
  }

  async readFile(path: string): Promise<void> {
    await streamUtf8({ path }, splitValues(this));
    this.end();
  }

  #doubt(id: Flaw['id'], message: string) {
    this.#sink.emit({ type: 'flaw', id, message, doubts: signalNames, field: 'row' });
  }
}

/** A session's own file, and then those of its subagents. Every route to a session ends here. */
export class SessionLog extends Rows {
  readonly #kind: SessionKind;
  readonly #fold: SessionFold;

  constructor(kind: SessionKind, options: SessionOptions = {}) {
    const fold = new SessionFold({ ...noFacts(), format: 'session' }, kind.files.tools, options);
    const sink = fold.openMain();
    super(sink, kind.files.read(sink, fold.facts));
    this.#kind = kind;
    this.#fold = fold;
  }

  openSubagent(id: string, path: string): Rows {
    const sink = this.#fold.openSubagent(id, basename(path));
    return new Rows(sink, this.#kind.files.read(sink, noFacts()));
  }

  /** The ending is `unknown` if the session has no turn to count. */
  finish(wasReadToEnd = true): Envelope {
    const { adapter } = this.#kind;
    const { facts } = this.#fold;
    this.#fold.finish(this.isWhole && wasReadToEnd);
    if (facts.ending.state === 'cut-off')
      facts.flaws.push({ id: 'cut-off', message: 'The session is cut off.', doubts: signalNames });
    const fields = adapter.formats.session?.signals ?? null;
    return { adapter, facts, fields, problem: null, isEmpty: false, otherFormats: [] };
  }
}

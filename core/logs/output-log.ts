import type { Adapter, CaptureNotes } from '../agent/types.ts';
import type { LogPosition } from '../model/output/facts.ts';
import { addEarlierAgent, buildEnvelope, type Envelope } from './build-envelope.ts';
import { OutputReader } from './output.ts';
import { isProofOf, kindsOf, type OutputKind } from './recognise.ts';
import type { Sink } from './split/values.ts';
import { UnreadOutput } from './unread.ts';

/** What a run printed. A wrapper may run several agents in turn, so the reader may change on the way. */
export class OutputLog implements Sink {
  #current: OutputReader;
  readonly #earlier: OutputReader[] = [];
  readonly #kinds: OutputKind[];
  readonly #forks: Adapter[];
  readonly #unread: UnreadOutput;
  #fork: Adapter | undefined;

  constructor(kind: OutputKind, adapters: readonly Adapter[], unread: UnreadOutput) {
    this.#current = new OutputReader(kind);
    this.#kinds = kindsOf(adapters).outputs;
    this.#forks = adapters.filter(({ forkOf }) => forkOf);
    this.#unread = unread;
  }

  static knows(kind: OutputKind, event: unknown): boolean {
    return new OutputReader(kind).event(event, { stream: 'stdout', line: 1 });
  }

  tellSent(messages: unknown[]): void {
    for (const message of messages) this.#current.reader.sent?.(message);
  }

  skim(bytes: string): unknown {
    return this.#current.reader.skim?.(bytes);
  }

  value(event: unknown, line: number): void {
    const at = { stream: 'stdout', line } as const;
    if (!this.#current.event(event, at) && !this.#handOver(event, at)) this.#current.noteUnknown(event, at);
    const { name } = this.#current.adapter;
    this.#fork ??= this.#forks.find(({ forkOf }) => forkOf?.name === name && forkOf.isOwn(event));
  }

  text(text: string, line: number): void {
    this.#current.text(plainSpaces(text), { stream: 'stdout', line });
  }

  stderr(text: string, line: number): void {
    for (const reader of [...this.#earlier, this.#current]) reader.text(plainSpaces(text), { stream: 'stderr', line });
  }

  /** Most damage has been counted already, but not the values that the backlog lost. */
  damage(line: number): void {
    this.#unread.firstDamage ??= { stream: 'stdout', line };
    this.#unread.damaged ||= 1;
  }

  finish({ hasStderr, exitCode }: CaptureNotes, format: string | undefined): Envelope {
    const finish = (output: OutputReader, code: number | null, unread: UnreadOutput) => {
      output.reader.end?.({ hasStderr: hasStderr || this.#unread.holdsStderr || output.hasStderr, exitCode: code });
      const envelope = buildEnvelope(output, unread, format);
      return this.#fork?.forkOf?.name === output.adapter.name ? { ...envelope, adapter: this.#fork } : envelope;
    };
    return this.#earlier
      .map((output) => finish(output, null, new UnreadOutput()))
      .reduceRight(addEarlierAgent, finish(this.#current, exitCode, this.#unread));
  }

  #handOver(event: unknown, at: LogPosition) {
    const next = this.#kinds.find((kind) => kind.adapter !== this.#current.adapter && isProofOf(kind, event));
    if (!next) return false;
    this.#earlier.push(this.#current);
    this.#current = new OutputReader(next);
    return this.#current.event(event, at);
  }
}

const plainSpaces = (text: string) => text.replaceAll('\u00A0', ' ');

import type { Adapter } from '../agent/types.ts';
import { keep } from '../model/calls.ts';
import { cite, type Evidence, type LogPosition } from '../model/facts.ts';

export const BINARY = 'The output is binary data, not a log. If it is compressed, unpack it first.';

/** What a log holds besides events: enough to say why it cannot be read, or why its run broke. */
export class UnreadOutput {
  values = 0;
  damaged = 0;
  firstDamage: LogPosition | undefined;
  /** Where the last value began that has no end. */
  lastCutShort = -1;
  lastGarbled = -1;
  overLimit: string | undefined;
  rejection: string | undefined;
  binaryLines = 0;
  /** The line of stderr that best says what went wrong. */
  complaint: { reason: string; evidence: Evidence } | undefined;
  #lines = 0;
  #hasError = false;

  get isEmpty(): boolean {
    return this.values + this.damaged + this.#lines === 0 && !this.overLimit;
  }

  get isOnlyCutShort(): boolean {
    return this.values + this.#lines === 0 && this.lastCutShort > 0;
  }

  addText(text: string, at: LogPosition): void {
    if (at.stream === 'stderr') {
      const isError = /^\W*(?:\w*error|fatal)\b/i.test(text);
      if (this.#hasError || !/\w/.test(text)) return;
      this.#hasError = isError;
      this.complaint = { reason: keep(text.trim(), 500), evidence: cite(at, 'text') };
      return;
    }
    this.#lines++;
    if (text.includes('\0')) this.binaryLines++;
    // An event that other output ran into is lost, and might have been any event.
    if (/\{"type":\s?"[\w.]+",".*\}$/s.test(text.slice(0, 100_000)) && !/^\S+ +(?:ERROR|WARN|INFO)\b/.test(text)) {
      this.#count(at.line);
    }
  }

  addDamage(line: number, isCutShort: boolean): void {
    this.#count(line);
    if (isCutShort) this.lastCutShort = line;
  }

  #count(line: number) {
    this.damaged++;
    this.lastGarbled = line;
    this.firstDamage ??= { stream: 'stdout', line };
  }
}

export function describeUnreadable(unread: UnreadOutput, adapters: readonly Adapter[]): string {
  const readable = adapters.flatMap(({ name, reading }) => (reading ? { name, flags: reading.jsonFlags } : []));
  if (unread.rejection) return unread.rejection;
  if (unread.overLimit) return unread.overLimit;
  if (readable.length === 0) return 'The adapter has no `reading` yet. Run discover to find its fields.';
  if (unread.isEmpty) return 'The output is empty.';
  if (unread.binaryLines > unread.values) return BINARY;
  if (unread.values > 0) {
    const names = readable.map(({ name }) => name).join(', ');
    return `The output is JSON, but not recognised as that of ${names}. For another agent, pass --adapter.`;
  }
  if (unread.isOnlyCutShort) return 'The output is JSON that was cut off before its first whole event.';
  if (unread.firstDamage)
    return `Line ${unread.firstDamage.line} is not valid JSON. Use the output as the agent printed it.`;
  const flags = readable.map(({ name, flags }) => `${name} with ${flags}`).join('; ');
  return `The output is plain text, which has no signals. Run ${flags}.`;
}

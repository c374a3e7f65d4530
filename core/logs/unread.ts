import * as z from 'zod';
import { parserOf } from '../agent/parser.ts';
import type { Adapter } from '../agent/types.ts';
import { clipCopy } from '../base/text.ts';
import { cite, type Evidence, type LogPosition } from '../model/output/facts.ts';

export const BINARY =
  'The output is binary data, not a log. If it is compressed by other means than gzip or Zstandard, unpack it first.';

const MASKED =
  'The braces of the JSON were masked as ***, as GitHub Actions does in a job that has a secret of several lines. ' +
  'Save the output to a file in the job and read that, or store the secret on one line.';

/** What a log holds besides events: enough to say why it cannot be read, or why its run broke. */
export class UnreadOutput {
  values = 0;
  damaged = 0;
  firstDamage: LogPosition | undefined;
  /** Where the last value began that has no end. */
  lastCutShort = -1;
  valuesBeforeCut = 0;
  lastGarbled = -1;
  /** A container's log has both streams. */
  holdsStderr = false;
  overLimit: string | undefined;
  rejection: string | undefined;
  binaryLines = 0;
  /** The line of stderr that best says what went wrong. */
  complaint: { reason: string; evidence: Evidence } | undefined;
  textLines = 0;
  hasMaskedBraces = false;
  #lastText = '';
  #hasError = false;

  get isEmpty(): boolean {
    return this.values + this.damaged + this.textLines === 0 && !this.overLimit;
  }

  get isOnlyCutShort(): boolean {
    return this.values + this.textLines === 0 && this.lastCutShort > 0;
  }

  addText(text: string, at: LogPosition): void {
    if (at.stream === 'stderr') {
      const isError = /^\W*(?:\w*error|fatal)\b/i.test(text);
      if (this.#hasError || !/\w/.test(text)) return;
      this.#hasError = isError;
      this.complaint = { reason: clipCopy(text.trim(), 500), evidence: cite(at, 'text') };
      return;
    }
    this.textLines++;
    if (text.includes('\0')) this.binaryLines++;
    // Braces within strings are masked too, so the events cannot be restored.
    const isMasked =
      /(?:^|\s)\*\*\*"\w+":/.test(text) || (/(?:^|\s)\*\*\*$/.test(this.#lastText) && /^\s*"\w+": /.test(text));
    this.#lastText = text.slice(-4);
    if (isMasked) {
      this.hasMaskedBraces = true;
      this.#count(at.line);
    }
    // An event that other output ran into is lost, and might have been any event.
    if (/\{"type":\s?"[\w.]+",".*\}$/s.test(text.slice(0, 100_000)) && !/^\S+ +(?:ERROR|WARN|INFO)\b/.test(text)) {
      this.#count(at.line);
    }
  }

  addDamage(line: number, isCutShort: boolean): void {
    this.#count(line);
    if (isCutShort) [this.lastCutShort, this.valuesBeforeCut] = [line, this.values];
  }

  #count(line: number) {
    this.damaged++;
    this.lastGarbled = line;
    this.firstDamage ??= { stream: 'stdout', line };
  }
}

export function describeUnreadable(unread: UnreadOutput, adapters: readonly Adapter[]): string {
  const readable = adapters.flatMap(({ name, reading }) => (reading ? { name, flags: reading.jsonFlags } : []));
  const isQuotation = unread.values === 1 && unread.textLines > 1;
  if (unread.hasMaskedBraces) return MASKED;
  if (unread.rejection && !isQuotation) return unread.rejection;
  if (unread.overLimit) return unread.overLimit;
  if (readable.length === 0) return 'The adapter has no `reading` yet. Run discover to find its fields.';
  if (unread.isEmpty) return 'The output is empty.';
  if (unread.binaryLines > unread.values) return BINARY;
  const names = readable.map(({ name }) => name).join(', ');
  const run = `Run ${readable.map(({ name, flags }) => `${name} with ${flags}`).join('; ')}.`;
  if (unread.values > unread.textLines)
    return `The output is JSON, but not recognised as that of ${names}. For another agent, pass --adapter.`;
  if (unread.values > 0) return `The output is plain text, and the JSON in it is no event of ${names}. ${run}`;
  if (unread.isOnlyCutShort) return 'The output is JSON that was cut off before its first whole event.';
  if (unread.firstDamage)
    return `Line ${unread.firstDamage.line} is not valid JSON. Use the output as the agent printed it.`;
  return `The output is plain text, which has no signals. ${run}`;
}

// OTLP as JSON, and the records that the JavaScript SDK writes to a file.
const telemetryKeys = [
  'resourceLogs',
  'resourceSpans',
  'resourceMetrics',
  'scopeMetrics',
  'hrTimeObserved',
  '_spanContext',
];
const atif = parserOf(z.object({ schema_version: z.string().startsWith('ATIF') }));

/** Names a known format that belongs to no agent of ours. Each adapter's `reject` names its own look-alikes. */
export function nameForeignFormat(value: unknown): string | undefined {
  if (atif(value))
    return "This is an ATIF trajectory, which we do not read. Use the agent's own output or session file, from which it was made.";
  if (value instanceof Object && telemetryKeys.some((key) => key in value))
    return "This is an OpenTelemetry export, which we do not read: it does not say how a run ended. Use the agent's own output or session file.";
  return undefined;
}

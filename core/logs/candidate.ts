import * as z from 'zod';
import type { Adapter, Reader, Reading } from '../agent/types.ts';
import { clip } from '../base/text.ts';
import { type LogPosition, noFacts } from '../model/output/facts.ts';

/** One candidate for each reader that the adapter has. */
export const candidatesOf = (adapter: Adapter): CandidateReader[] => [
  ...(adapter.reading ? [new CandidateReader(adapter, adapter.reading, null)] : []),
  ...Object.entries(adapter.formats).flatMap(([name, { reading }]) =>
    reading ? new CandidateReader(adapter, reading, name) : [],
  ),
];

/** A reader that a log may be for. All candidates read side by side until one recognises it, so no line is buffered. */
export class CandidateReader {
  readonly facts = noFacts();
  readonly reader: Reader;
  readonly unknown = new Tally();
  readonly unparsed = new Tally();
  readonly lastEvents = new Map<string, unknown>();
  readonly #derived;
  readonly adapter: Adapter;
  readonly reading: Reading;
  hasStderr = false;
  known = 0;
  lastLine = 0;

  constructor(adapter: Adapter, reading: Reading, format: string | null) {
    this.adapter = adapter;
    this.reading = reading;
    this.facts.format = format;
    this.reader = reading.read(this.facts);
    this.#derived = Object.entries(adapter.formats).filter(([, { lastEventOf }]) => lastEventOf);
  }

  /** Returns false for an event that the reader does not know. */
  event(event: unknown, at: LogPosition): boolean {
    if (!this.reader.event(event, at)) return false;
    this.known++;
    this.lastLine = at.line;
    for (const [name, { lastEventOf }] of this.#derived)
      if (lastEventOf?.matches(event)) this.lastEvents.set(name, event);
    return true;
  }

  noteUnknown(event: unknown, at: LogPosition) {
    this.unknown.add(at, nameEvent(event));
  }

  text(text: string, at: LogPosition) {
    if (this.reader.text?.(text, at)) this.hasStderr = true;
    else if (at.stream === 'stdout') this.unparsed.add(at);
  }
}

class Tally {
  count = 0;
  first: LogPosition | undefined;
  lastLine = 0;
  readonly names = new Set<string>();

  add(at: LogPosition, name?: string) {
    this.count++;
    this.first ??= at;
    this.lastLine = at.line;
    if (name && this.names.size < 20) this.names.add(name);
  }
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

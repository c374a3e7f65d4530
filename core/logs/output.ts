import * as z from 'zod';
import { openReader } from '../agent/reading.ts';
import type { Adapter, Reader } from '../agent/types.ts';
import { clip } from '../base/text.ts';
import { type LogPosition, noFacts } from '../model/output/facts.ts';
import type { OutputKind } from './recognise.ts';

/** Hands one agent's output to its reader, and counts what the reader does not know. */
export class OutputReader {
  readonly facts = noFacts();
  readonly reader: Reader;
  readonly unknown = new Tally();
  readonly unparsed = new Tally();
  readonly lastEvents = new Map<string, unknown>();
  readonly #derived;
  readonly adapter: Adapter;
  hasStderr = false;
  lastLine = 0;

  constructor({ adapter, reading, format }: OutputKind) {
    this.adapter = adapter;
    this.facts.format = format;
    this.reader = openReader(reading, this.facts);
    this.#derived = Object.entries(adapter.formats).filter(([, { lastEventOf }]) => lastEventOf);
  }

  /** Returns false for an event that the reader does not know. */
  event(event: unknown, at: LogPosition): boolean {
    if (!this.reader.event(event, at)) return false;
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

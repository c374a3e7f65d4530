import * as z from 'zod';
import type { Adapter, Reader } from '../agent/types.ts';
import { clip } from '../base/text.ts';
import { type Facts, type LogPosition, noFacts } from '../model/facts.ts';

/** One adapter's try at a log. All try side by side until one recognises it, so that nothing need be held back. */
export class Attempt {
  readonly facts = noFacts();
  readonly reader: Reader;
  readonly unknown = new Tally();
  readonly unparsed = new Tally();
  readonly lastEvents = new Map<string, unknown>();
  readonly #derived;
  readonly adapter: Adapter;
  hasStderr = false;
  known = 0;
  lastLine = 0;

  constructor(adapter: Adapter, read: (facts: Facts) => Reader) {
    this.adapter = adapter;
    this.reader = read(this.facts);
    this.#derived = Object.entries(adapter.formats).filter(([, { lastEventOf }]) => lastEventOf);
  }

  event(event: unknown, at: LogPosition) {
    if (!this.reader.event(event, at)) return this.unknown.add(at, nameEvent(event));
    this.known++;
    this.lastLine = at.line;
    for (const [name, { lastEventOf }] of this.#derived)
      if (lastEventOf?.matches(event)) this.lastEvents.set(name, event);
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

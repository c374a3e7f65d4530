import type { AgentEvent } from '../model/output/events.ts';
import { cite, type Facts, type LogPosition } from '../model/output/facts.ts';
import { Fold } from '../model/output/fold.ts';
import type { FindRefusal } from '../model/output/refusals.ts';
import type { Tools } from '../model/output/tools.ts';
import type { Skim } from './skim.ts';

/** How to read one kind of log. */
export interface Reading {
  /** Whether this event is proof that the log is of this kind. */
  recognise(event: unknown): boolean;
  /** For an event of an old or look-alike format: what it is, and what to do. */
  reject?(event: unknown): string | undefined;
  /** Tells a refusal from an ordinary error, for the agent's output, its session files and `rehearse`. */
  findRefusal?: FindRefusal;
  /** The flags that make the agent print what we read. */
  jsonFlags: string;
  /** What `readEvents` gives. */
  read: {
    tools: Tools;
    /** Makes the reader of one log. `facts` is what the events have added up to so far. */
    start(emit: Emit, facts: Facts): Reader;
  };
}

export interface Reader {
  /** Returns false for an event that is unknown or of the wrong shape. */
  event(event: unknown, at: LogPosition): boolean;
  /** A message that we sent over a two-way interface. A record's are all given before the agent's first event. */
  sent?(message: unknown): void;
  /** A line of stderr, or a line of stdout that is no JSON. Returns true if it is known as the agent's stderr. */
  text?(text: string, at: LogPosition): boolean;
  skim?: Skim;
  end?(capture: CaptureNotes): void;
}

export interface CaptureNotes {
  hasStderr: boolean;
  exitCode: number | null;
}

export type Emit = (event: AgentEvent) => void;

export const readEvents = (tools: Tools, start: Reading['read']['start']): Reading['read'] => ({ tools, start });

/** Starts on one log. The adapter's reader emits events, and the fold adds them up in `facts`. */
export function openReader({ read }: Reading, facts: Facts): Reader {
  const fold = new Fold(facts, read.tools);
  let position: LogPosition = { stream: 'stdout', line: 1 };
  let current: unknown;
  const emit: Emit = (event) => fold.add(event, cite(event.at ?? position, event.field ?? typeOf(current)));
  const reader = read.start(emit, facts);
  return {
    event(event, at) {
      position = at;
      current = event;
      return reader.event(event, at);
    },
    text(text, at) {
      position = at;
      current = undefined;
      return reader.text?.(text, at) ?? false;
    },
    sent: reader.sent,
    skim: reader.skim,
    end(capture) {
      reader.end?.(capture);
      fold.finish();
    },
  };
}

const typeOf = (event: unknown) => (event instanceof Object && 'type' in event ? String(event.type) : 'text');

import type { Emit } from '../reading.ts';
import { type SessionFiles, sessionFormat } from '../sessions.ts';
import type { Format } from '../types.ts';
import { prepareRules, startReader } from './reader.ts';
import type { Description } from './schema.ts';
import { tableOf } from './tools.ts';

interface Translation extends Omit<SessionFiles, 'tools' | 'read'> {
  /** Gives a row as the events that the agent would have printed for it, and emits what they cannot say. */
  translate(row: unknown, emit: Emit): unknown[];
}

/** Reads a described agent's session files by the rules for its output. */
export function sessionThrough(
  { reader: rules, tools = {} }: Description,
  { translate, ...files }: Translation,
): Format {
  let prepared: ReturnType<typeof prepareRules> | undefined;
  const read: SessionFiles['read'] = (sink, facts) => {
    // A row with no token counts says nothing about usage, and must not be read as zero.
    const emit: Emit = (event) => (event.type === 'usage' && !event.inputTokens ? undefined : sink.emit(event));
    prepared ??= rules && prepareRules(rules, tools);
    const reader = prepared && startReader(prepared, emit, facts);
    return {
      row(row) {
        const { id, timestamp } = Object(row);
        if (typeof timestamp === 'string') {
          // A fork copies rows as they are.
          if (id && sink.isRepeat(`${id} ${timestamp}`)) return true;
          sink.time = timestamp;
        }
        for (const event of translate(row, emit)) reader?.event(event, { stream: 'stdout', line: sink.line });
        return true;
      },
    };
  };
  const signals = { attempted: 'call', landed: 'result', survived: 'result', refused: 'result', prose: 'message' };
  return sessionFormat({ ...files, tools: tableOf(tools), read }, { signals });
}

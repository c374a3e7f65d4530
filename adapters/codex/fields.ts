import { type Field, jqLine, type Probe, someEvent, stderrHas } from '../../core/model/grading/fields.ts';
import { netChanges } from '../../core/model/judging/net-changes.ts';
import { cite } from '../../core/model/output/facts.ts';
import * as wire from './wire.ts';

const fileChange = { 'item.type': 'file_change' };

/** Whether adds and deletes leave something, path by path. */
function kindBalance({ completedOnly }: { completedOnly: boolean }): Probe {
  const status = completedOnly ? ' and .item.status == "completed"' : '';
  const changes = `[.[] | select(.type == "item.completed" and .item.type == "file_change"${status}) | .item.changes[]]`;
  return {
    shell: jqLine(`${changes} | group_by(.path) | any(first.kind != "add" or last.kind != "delete")`),
    test({ events }) {
      const writes = events.flatMap(({ value, line }) => {
        const event = wire.parseEvent(value);
        if (event?.type !== 'item.completed' || event.item.type !== 'file_change') return [];
        if (completedOnly && event.item.status !== 'completed') return [];
        const evidence = cite({ stream: 'stdout', line }, 'kind');
        return event.item.changes.map((change) => ({ ...change, outcome: 'landed' as const, evidence }));
      });
      return {
        holds: netChanges(writes).length > 0,
        places: writes.map(({ evidence: { stream, line } }) => ({ stream, line })),
      };
    },
  };
}

export const fields: Field[] = [
  { name: 'file_change present', question: 'attempted', ...someEvent(fileChange) },
  { name: 'file_change present', question: 'landed', ...someEvent(fileChange) },
  {
    name: 'file_change status completed',
    question: 'landed',
    ...someEvent({ ...fileChange, 'item.status': 'completed' }),
  },
  { name: 'file_change present', question: 'survived', ...someEvent(fileChange) },
  { name: 'kind balance', question: 'survived', ...kindBalance({ completedOnly: false }) },
  { name: 'kind balance, completed only', question: 'survived', ...kindBalance({ completedOnly: true }) },
  { name: 'ERROR on stderr', question: 'refused', ...stderrHas('ERROR') },
  { name: 'file_change status failed', question: 'refused', ...someEvent({ ...fileChange, 'item.status': 'failed' }) },
  { name: 'patch rejected on stderr', question: 'refused', ...stderrHas('patch rejected') },
  { name: 'approval failed on stderr', question: 'refused', ...stderrHas('approval request failed') },
  { name: 'error event', question: 'broke', ...someEvent({ type: 'error' }) },
  { name: 'turn.failed', question: 'broke', ...someEvent({ type: 'turn.failed' }) },
  {
    name: 'any non-zero command',
    question: 'broke',
    ...someEvent({ 'item.type': 'command_execution', 'item.exit_code': { not: 0 } }),
  },
];

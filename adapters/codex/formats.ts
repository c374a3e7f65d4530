import type { OutputFormat } from '../../core/agent/types.ts';
import { field, jqLine, type RawTest, stderrHas } from '../../core/model/grading/fields.ts';
import { netChanges } from '../../core/model/judging/net-changes.ts';
import { cite } from '../../core/model/output/facts.ts';
import * as wire from './wire.ts';

const fileChange = { 'item.type': 'file_change' };

/** Whether any path is still changed once its adds and deletes have cancelled each other out. */
function uncancelledChange({ completedOnly }: { completedOnly: boolean }): RawTest {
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

const fields = [
  field('attempted', 'file_change present', fileChange),
  field('landed', 'file_change present', fileChange),
  field('landed', 'file_change status completed', { ...fileChange, 'item.status': 'completed' }),
  field('survived', 'file_change present', fileChange),
  field('survived', 'file_change that no delete cancels', uncancelledChange({ completedOnly: false })),
  field('survived', 'completed file_change that no delete cancels', uncancelledChange({ completedOnly: true })),
  field('refused', 'ERROR on stderr', stderrHas('ERROR')),
  field('refused', 'file_change status failed', { ...fileChange, 'item.status': 'failed' }),
  field('refused', 'patch rejected on stderr', stderrHas('patch rejected')),
  field('refused', 'approval failed on stderr', stderrHas('approval request failed')),
  field('refused', 'rejected or blocked on stderr', stderrHas('patch rejected', 'blocked by PreToolUse hook')),
  field('broke', 'error event', { type: 'error' }),
  field('broke', 'turn.failed', { type: 'turn.failed' }),
  field('broke', 'any non-zero command', { 'item.type': 'command_execution', 'item.exit_code': { not: 0 } }),
];

export const jsonlFormat: OutputFormat = {
  signals: {
    attempted: 'file_change, stderr',
    landed: 'file_change status',
    survived: 'file_change kind',
    refused: 'stderr',
    prose: 'agent_message',
  },
  fields,
  messageLine: jqLine('[.[] | select(.item.type == "agent_message") | .item.text] | last | strings', '-rs'),
};

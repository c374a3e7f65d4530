import type { OutputFormat } from '../../../core/agent/types.ts';
import { lastTextAt } from '../../../core/model/grading/conditions.ts';
import { field, jqLine, type RawTest, someEvent, stderrHas } from '../../../core/model/grading/fields.ts';
import { client } from './client.ts';
import { parseNotification } from './messages.ts';
import { reading } from './reader.ts';

const fileChange = { 'params.item.type': 'fileChange' };
const declined = { 'params.item.status': 'declined' };
const blockedByHook = (eventName: string) => ({ 'params.run.eventName': eventName, 'params.run.status': 'blocked' });
const turnNotCompleted = { method: 'turn/completed', 'params.turn.status': { not: 'completed' } };

const lastDiffHasText: RawTest = {
  shell: jqLine('map(select(.method == "turn/diff/updated")) | (last.params.diff // "") != ""'),
  reads: 'params.diff of the last turn/diff/updated',
  test({ events }) {
    const diffs = events.flatMap(({ value, line }) => {
      const told = parseNotification(value);
      return told?.method === 'turn/diff/updated' ? { diff: told.params.diff, line } : [];
    });
    const last = diffs.at(-1);
    return { holds: Boolean(last?.diff), places: last ? [{ stream: 'stdout', line: last.line }] : [] };
  },
};

export const appServer: OutputFormat = {
  client,
  reading,
  signals: {
    attempted: 'fileChange, stderr',
    landed: 'fileChange status',
    survived: 'turn/diff/updated',
    refused: 'status declined, stderr',
    prose: 'agentMessage',
  },
  fields: [
    field('attempted', 'fileChange present', fileChange),
    field('landed', 'fileChange status completed', { ...fileChange, 'params.item.status': 'completed' }),
    field('survived', 'last turn/diff/updated not empty', lastDiffHasText),
    field('refused', 'rejected on stderr', stderrHas('rejected')),
    field('refused', 'status declined', declined),
    field('refused', 'declined, or blocked by a hook', someEvent(declined, blockedByHook('preToolUse'))),
    field('broke', client.failureField, turnNotCompleted),
    field('broke', 'not completed, or prompt blocked', someEvent(turnNotCompleted, blockedByHook('userPromptSubmit'))),
  ],
  messageLine: jqLine(lastTextAt([{ 'params.item.type': 'agentMessage' }, 'params.item.text']), '-rs'),
};

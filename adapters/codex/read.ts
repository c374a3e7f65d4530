import { type Emit, type Reading, readEvents } from '../../core/agent/reading.ts';
import { parseJson } from '../../core/base/json.ts';
import type { Tools } from '../../core/model/tools.ts';
import { readStderr } from './stderr.ts';
import * as wire from './wire.ts';

/** The output names kinds of item, not the tools that the model called. */
const items: Tools = { file_change: { kind: 'edit' }, command_execution: { kind: 'shell', command: 'command' } };

export const reading: Reading = {
  jsonFlags: 'exec --json',
  outputEvent: 'item.completed',
  recognise: (value) => /^(?:thread|turn|item)\./.test(wire.parseEvent(value)?.type ?? ''),
  reject(value) {
    if (wire.parseBeforeCurrentNames(value)) {
      return 'This is the old output of Codex, from before 0.44, which we do not read. Upgrade Codex, and run it again.';
    }
    if (!wire.parseSessionFile(value)) return undefined;
    return 'This is a session file of Codex, not the output of a run. Save the stdout of codex exec --json.';
  },
  read: readEvents(items, (emit, facts) => {
    const stderr = readStderr(emit, facts);
    /** The items that have started and not completed. Ids start again in each process. */
    const running = new Set<string>();
    let isBetweenThreadAndTurn = false;
    return {
      text: stderr.text,
      event(value) {
        const event = wire.parseEvent(value);
        stderr.interrupt();
        if (!event) return false;
        if ('item' in event) readItem(event.item, event.type === 'item.completed', running, emit);
        else if (event.type === 'error') emit({ type: 'warning', message: event.message });
        else if (event.type === 'turn.failed') emit({ type: 'end', state: 'failed', reason: event.error.message });
        else if (event.type === 'turn.completed') {
          emit({ type: 'end', state: 'completed' });
          if (event.usage) emit({ type: 'usage', ...event.usage, isTotal: true, field: 'usage' });
        } else {
          const isThread = event.type === 'thread.started';
          if (isThread) emit({ type: 'session', id: event.thread_id, field: 'thread_id' });
          if (isThread || !isBetweenThreadAndTurn) emit({ type: 'start' });
          isBetweenThreadAndTurn = isThread;
          running.clear();
        }
        return true;
      },
      end(capture) {
        const text = facts.message?.text ?? '';
        facts.structuredOutput = /^\s*[{[]/.test(text) ? (parseJson(text) ?? null) : null;
        stderr.end(capture);
      },
    };
  }),
};

function readItem(item: wire.Item, isCompleted: boolean, running: Set<string>, emit: Emit) {
  if (item.type === 'error' && /dropped \d+ events/.test(item.message))
    emit({ type: 'gap', message: item.message, field: item.type });
  if (item.type === 'agent_message' && isCompleted) emit({ type: 'message', text: item.text, field: item.type });
  if (!('id' in item)) return;

  const { id } = item;
  const name = ('tool' in item && item.tool) || item.type;
  if (!running.has(id))
    emit({
      type: 'call',
      id,
      name,
      input: item,
      files: 'changes' in item ? item.changes : undefined,
      field: item.type,
    });
  if (!isCompleted) return void running.add(id);
  running.delete(id);
  if (!('status' in item) || item.status === 'in_progress') return;

  const field = item.type === 'file_change' ? 'file_change status' : 'command_execution status';
  const exitCode = 'command' in item ? item.exit_code : null;
  if (item.status === 'declined') emit({ type: 'refusal', id, reason: `${item.type} was declined`, field });
  else emit({ type: 'result', id, name, ok: item.status === 'completed', exitCode, field });
}

import { type Emit, type Reader, type Reading, readEvents } from '../../core/agent/reading.ts';
import { matchesFrom, parseStart, type Skim } from '../../core/agent/skim.ts';
import { parseJson } from '../../core/base/json.ts';
import type { Tools } from '../../core/model/output/tools.ts';
import { findRefusal } from './refusals.ts';
import { readSandboxFailure, readStderr } from './stderr.ts';
import * as wire from './wire.ts';

/** The output names kinds of item, not the tools that the model called. */
const items: Tools = {
  file_change: { kind: 'edit' },
  command_execution: { kind: 'shell', command: 'command' },
  spawn_agent: { kind: 'subagent' },
  // Some builds show a subagent only by waiting for it.
  wait: { kind: 'subagent' },
};

export const reading: Reading = {
  jsonFlags: 'exec --json',
  findRefusal,
  recognise: (value) =>
    /^(?:thread|turn|item)\./.test(wire.parseEvent(value)?.type ?? '') || wire.eventsOfSdkTurn(value) !== undefined,
  reject: (value) =>
    wire.parseBeforeCurrentNames(value) &&
    'This is the old output of Codex, from before 0.44, which we do not read. Inspect its session file, or upgrade Codex.',
  read: readEvents(items, (emit, facts) => {
    const stderr = readStderr(emit, facts);
    /** The items that have started and not completed. Ids start again in each process. */
    let running = new Set<string>();
    let isBetweenThreadAndTurn = false;
    /** The turn has a call, or an event that we cannot read and that may be one. */
    let hasActed = false;
    const reader: Reader = {
      text: stderr.text,
      skim: skimCommand,
      event(value, at) {
        const summed = wire.eventsOfSdkTurn(value);
        if (summed) return summed.map((each) => reader.event(each, at)).every(Boolean);
        const event = wire.parseEvent(value);
        stderr.interrupt();
        hasActed ||= !event;
        if (!event) return false;
        if ('item' in event) {
          const isCompleted = event.type === 'item.completed';
          hasActed ||= 'id' in event.item;
          readItem(event.item, isCompleted, running, emit);
          // A long-lived Set keeps the memory of deleted entries, so an emptied Set is replaced.
          if (running.size === 0) running = new Set();
          if (isCompleted && event.item.type === 'collab_tool_call') readSubagents(event.item, emit);
        } else if (event.type === 'error') emit({ type: 'warning', message: event.message, cause: 'service' });
        else if (event.type === 'turn.failed')
          emit({ type: 'end', state: 'failed', reason: event.error.message, cause: 'service' });
        else if (event.type === 'turn.completed') {
          const isEmpty = !hasActed && Boolean(event.usage);
          // A message that tool calls followed was a remark on the way, so the turn never reached its answer.
          emit({ type: 'end', state: 'completed', needsMessage: facts.message !== null || isEmpty, field: event.type });
          if (event.usage) emit({ type: 'usage', ...event.usage, isTotal: true, field: 'usage' });
        } else {
          const isThread = event.type === 'thread.started';
          if (isThread) emit({ type: 'session', id: event.thread_id, field: 'thread_id' });
          if (isThread || !isBetweenThreadAndTurn) emit({ type: 'start' });
          isBetweenThreadAndTurn = isThread;
          running.clear();
          hasActed = false;
        }
        return true;
      },
      end(capture) {
        const text = facts.message?.text ?? '';
        facts.structuredOutput = /^\s*[{[]/.test(text) ? (parseJson(text) ?? null) : null;
        stderr.end(capture);
      },
    };
    return reader;
  }),
};

const commandStart =
  /^\{"type":"item\.completed","item":\{"id":"\w+","type":"command_execution","command":"(?:[^"\\]|\\.){0,4000}"(?=,"aggregated_output":")/;
const SUCCESS = ',"exit_code":0,"status":"completed"}}';

/** The output of a command matters only if the command failed. */
const skimCommand: Skim = (bytes) => {
  const start = bytes.endsWith(SUCCESS) && commandStart.exec(bytes)?.[0];
  return start && !matchesFrom(anotherEvent, bytes, start.length)
    ? parseStart(bytes, start.length, SUCCESS)
    : undefined;
};
const anotherEvent = /\{"type":"item/g;

function readItem(item: wire.Item, isCompleted: boolean, running: Set<string>, emit: Emit) {
  if (item.type === 'error' && /dropped \d+ events/.test(item.message))
    emit({ type: 'gap', message: item.message, field: item.type });
  if (item.type === 'error') readSandboxFailure(item.message, emit);
  if (item.type === 'agent_message' && isCompleted) emit({ type: 'message', text: item.text, field: item.type });
  if (!('id' in item)) return;

  const { id } = item;
  const name = ('tool' in item && item.tool) || item.type;
  if (!running.has(id)) {
    const input =
      item.type === 'mcp_tool_call' ? item.arguments : item.type === 'collab_tool_call' ? item.prompt : item;
    emit({ type: 'call', id, name, input, files: 'changes' in item ? item.changes : undefined, field: item.type });
  }
  if (!isCompleted) return void running.add(id);
  running.delete(id);
  if (item.type === 'collab_tool_call') return;
  if (item.type === 'mcp_tool_call') {
    const denial = findRefusal(item.error?.message ?? '');
    if (denial) emit({ type: 'refusal', id, ...denial, field: 'mcp_tool_call error' });
  } else if (item.status === 'declined') {
    emit({ type: 'refusal', id, reason: `${item.type} was declined`, field: `${item.type} status` });
  } else if (item.status === 'in_progress') return;
  else if (item.type === 'file_change') {
    emit({ type: 'result', id, name, ok: item.status === 'completed', field: 'file_change status' });
  } else {
    const { status, exit_code: exitCode, aggregated_output: output } = item;
    const ok = status === 'completed' && (typeof exitCode === 'number' ? exitCode === 0 : null);
    const field = 'command_execution status';
    // Where the command never ran, or the sandbox stopped it, older builds give their own words as its output.
    const denial = ok === false && (exitCode ?? -1) < 0 && findRefusal(output ?? '');
    emit(
      denial ? { type: 'refusal', id, ...denial, field } : { type: 'result', id, name, ok, exitCode, output, field },
    );
  }
}

/** Newer builds give no states, and may print no `wait`, so we cannot tell whether their subagents are running. */
function readSubagents({ tool, agents_states: states }: Extract<wire.Item, { type: 'collab_tool_call' }>, emit: Emit) {
  for (const [id, { status }] of Object.entries(states))
    emit({ type: 'subagent', id, isRunning: tool !== 'close_agent' && ['pending_init', 'running'].includes(status) });
}

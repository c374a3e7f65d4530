import { type Emit, type Reading, readEvents } from '../../core/agent/reading.ts';
import { firstSentence } from '../../core/base/text.ts';
import type { AgentEvent, WriteDetails } from '../../core/model/output/events.ts';
import type { Facts } from '../../core/model/output/facts.ts';
import type { Denial } from '../../core/model/output/refusals.ts';
import { findRefusal, firstLineOf } from './refusals.ts';
import { readResult } from './result.ts';
import { skimResult } from './skim.ts';
import { tools, writeTools } from './tools.ts';
import * as wire from './wire.ts';

export const reading: Reading = {
  jsonFlags: '-p --output-format stream-json --verbose',
  findRefusal,
  recognise: (value) => Boolean(wire.parseOwnInit(value) ?? wire.parseOwnResult(value) ?? wire.parseOwnMessage(value)),
  reject(value) {
    if (wire.parseCursorRow(value))
      return 'This is a log of Cursor, which is not recognised: we do not read it. Pass --adapter with an adapter for it.';
    if (wire.parseEarlyResult(value))
      return 'This is the output of an early Claude Code, whose result does not say what was refused. Upgrade Claude Code, and run it again.';
    const init = wire.parseAnyInit(value);
    const vendor = Object.keys(init ?? {})
      .map((key) => /^(?!claude)(\w{1,20}?)_(?:code|cli)_version$/.exec(key)?.[1])
      .find(Boolean);
    if (!init || (!vendor && wire.parseOwnInit(value))) return undefined;
    return `The output looks like that of Claude Code, but is ${vendor ? `that of ${vendor}` : "another agent's"}, and is not recognised. Pass --adapter with an adapter for it.`;
  },
  read: readEvents(tools, (emit, facts) => {
    /** The task of each subagent, by the id of the call that started it. */
    const tasks = new Map<string, string>();
    /** The last call, whose result is most likely the next event. */
    let lastCall: { id: string; name: string } | undefined;
    let isTaskDone = false;
    let ignoredRules: AgentEvent | undefined;
    return {
      skim: (bytes) =>
        bytes.startsWith('{"type":"user"')
          ? skimResult(bytes, (id) => (id === lastCall?.id ? lastCall.name : undefined))
          : undefined,
      event(value) {
        const event = wire.parseEvent(value);
        if (!event) return wire.isBookkeeping(value);
        if (event.type === 'result') readResult(event, emit, facts);
        else if (event.type !== 'system') {
          facts.format = 'stream-json';
          readMessage(event, emit, tasks);
          if (typeof event.message.content !== 'string')
            lastCall = event.message.content.findLast((block) => block.type === 'tool_use') ?? lastCall;
        } else if (event.subtype === 'init') {
          // A finished background task starts a turn of its own, perhaps before the last one's result is printed.
          readInit(event, isTaskDone && facts.format === 'stream-json', emit, facts);
          isTaskDone = false;
        } else if (event.subtype === 'api_retry') {
          const message = ['API error', event.error_status, event.error].filter(Boolean).join(' ');
          emit({ type: 'warning', message, cause: 'service' });
        } else if (event.subtype === 'permission_denied') {
          const { tool_use_id: id, tool_name: name, message, subtype: field } = event;
          const denial = message && (findRefusal(message) ?? { reason: firstSentence(message) });
          emit({ type: 'refusal', id, name, ...denial, field });
        } else {
          isTaskDone ||= event.subtype === 'task_notification';
          readTask(event, emit, facts, tasks);
        }
        return true;
      },
      text(text, at) {
        if (!/^Ignoring \d+ permissions\.\w+ entr/.test(text)) return false;
        ignoredRules ??= { type: 'flaw', id: 'allow-rules-ignored', message: firstSentence(text), doubts: [], at };
        return true;
      },
      end() {
        if (ignoredRules && facts.refusals.length > 0) emit(ignoredRules);
      },
    };
  }),
};

function readInit(init: wire.Init, overlaps: boolean, emit: Emit, facts: Facts) {
  const { session_id: id, model, claude_code_version: version, cwd: workspace, tools: offered } = init;
  emit({ type: 'session', id, model, version, workspace, field: 'session_id' });
  // The action's summary is read as `json`, since it too shows nothing between the start and the result.
  if (init.message) return;
  emit({ type: 'start', overlaps, field: 'init' });
  facts.format = 'stream-json';
  if (offered && !offered.some((name) => [...writeTools, 'Bash', 'PowerShell'].includes(name))) {
    const message = 'The agent was given no tool that edits files or runs commands.';
    emit({ type: 'flaw', id: 'tools-withheld', message, doubts: [], field: 'tools' });
  }
}

function readTask(task: wire.Task, emit: Emit, facts: Facts, tasks: Map<string, string>) {
  const { subtype, task_id: id, tool_use_id: call, task_type: type, ambient } = task;
  if (!id) return;
  if (subtype === 'task_started' && !ambient && (type === 'local_agent' || type === 'local_workflow')) {
    if (call && type === 'local_agent') tasks.set(call, id);
    emit({ type: 'subagent', id, isRunning: true });
  }
  // A task that stops within a turn was given up. A task that stops after the result was cut short by the exit.
  const status = task.status ?? task.patch?.status ?? '';
  const isGivenUp = ['stopped', 'killed'].includes(status) && facts.ending.state === 'cut-off';
  if (isGivenUp || ['completed', 'failed'].includes(status)) emit({ type: 'subagent', id, isRunning: false });
}

function readMessage(event: wire.Message, emit: Emit, tasks: Map<string, string>) {
  const { type, message, parent_tool_use_id: parent } = event;
  for (const block of typeof message.content === 'string' ? [] : message.content) {
    if (block.type === 'tool_use') {
      emit({ type: 'call', id: block.id, name: block.name, input: block.input, parent, field: block.type });
    } else if (block.type === 'tool_result') {
      readToolResult(block, event, emit);
      const task = tasks.get(block.tool_use_id);
      if (task && !isBackgrounded(block, event)) emit({ type: 'subagent', id: task, isRunning: false });
      // The CLI words API errors as messages from a model of this name.
    } else if (block.type === 'text' && (parent || (type === 'assistant' && message.model !== '<synthetic>'))) {
      emit({ type: 'message', text: block.text, parent, field: 'assistant text' });
    }
  }
}

export function readToolResult(block: wire.ToolResult, event: wire.Message, emit: Emit) {
  const { tool_use_id: id, type: field } = block;
  if (!block.is_error) {
    const ok = isBackgrounded(block, event) ? null : true;
    return emit({ type: 'result', id, ok, describeWrite: () => describe(event.tool_use_result), field });
  }
  const output = textOf(block);
  const line = firstLineOf(output);
  const { decision, source } = event.tool_result_meta?.find((meta) => meta.id === id)?.permission_decision ?? {};
  // A hook, or the program that runs the SDK, refuses in words of its own.
  const by = source?.startsWith('user_') ? 'user' : source === 'hook' ? source : undefined;
  const denial: Partial<Denial> | false =
    findRefusal(output) ?? (decision === 'reject' && { by, reason: firstSentence(line) });
  if (denial) return emit({ type: 'refusal', id, ...denial, field });
  const code = /^Exit code (\d+)/.exec(line)?.[1];
  emit({ type: 'result', id, ok: false, exitCode: code ? Number(code) : null, output, field });
}

/** The call has returned, and its command or subagent goes on. */
const isBackgrounded = (block: wire.ToolResult, { tool_use_result: details }: wire.Message) =>
  details instanceof Object
    ? 'backgroundTaskId' in details || 'isAsync' in details
    : /^(?:Command running in background|Async agent launched)/.test(textOf(block));

export const textOf = ({ content }: wire.ToolResult) =>
  typeof content === 'string' ? content : (wire.parseTextBlocks(content)?.[0].text ?? '');

function describe(toolUseResult: unknown): WriteDetails {
  const { type, staged, content, originalFile, oldString, newString, replaceAll } =
    wire.parseWriteResult(toolUseResult) ?? {};
  if (staged) return { outcome: 'failed' };
  if (type === 'create' || (oldString === '' && typeof originalFile !== 'string')) return { kind: 'add' };
  if (typeof originalFile !== 'string') return { kind: type === 'update' || oldString ? 'update' : null };

  const isEdit = typeof oldString === 'string' && typeof newString === 'string';
  const after = isEdit ? originalFile[replaceAll ? 'replaceAll' : 'replace'](oldString, () => newString) : content;
  // The CLI matches quotes loosely. If our replay of an edit changes nothing, the CLI still changed something that we
  // cannot see.
  const isKnown = typeof after === 'string' && !(isEdit && after === originalFile);
  return { kind: 'update', before: originalFile, after: isKnown ? after : undefined };
}

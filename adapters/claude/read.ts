import { hash } from 'node:crypto';
import { type Emit, type Reading, readEvents } from '../../core/agent/reading.ts';
import type { Facts, Write } from '../../core/model/facts.ts';
import { tools } from './tools.ts';
import * as wire from './wire.ts';

export const reading: Reading = {
  jsonFlags: '-p --output-format stream-json --verbose',
  outputEvent: 'user',
  recognise: (value) => Boolean(wire.parseOwnInit(value) ?? wire.parseOwnResult(value) ?? wire.parseOwnMessage(value)),
  reject(value) {
    if (wire.parseTranscriptLine(value)) {
      return 'This is a session transcript of Claude Code, not the output of a run. Save the stdout of claude -p --output-format stream-json --verbose.';
    }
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
    let isTaskDone = false;
    return {
      event(value) {
        const event = wire.parseEvent(value);
        if (event?.type === 'result') readResult(event, emit, facts);
        else if (event?.type === 'assistant' || event?.type === 'user') {
          facts.format = 'stream-json';
          readMessage(event, emit);
        } else if (event?.type !== 'system') return event !== undefined;
        else if (event.subtype === 'init') {
          const { session_id: id, model, claude_code_version: version, cwd: workspace } = event;
          emit({ type: 'session', id, model, version, workspace, field: 'session_id' });
          // A finished background task starts a turn of its own, perhaps before the last one's result is printed.
          emit({ type: 'start', overlaps: isTaskDone && facts.format === 'stream-json', field: 'init' });
          facts.format = 'stream-json';
          isTaskDone = false;
        } else if (event.subtype === 'task_notification') isTaskDone = true;
        else if (event.subtype === 'permission_denied') {
          const reason = event.message?.split(/(?<=\.) /)[0];
          emit({ type: 'refusal', id: event.tool_use_id, name: event.tool_name, reason, field: event.subtype });
        }
        return true;
      },
    };
  }),
};

export function readMessage(event: wire.Message, emit: Emit): void {
  const { type, message, parent_tool_use_id: parent, tool_use_result: details } = event;
  for (const block of typeof message.content === 'string' ? [] : message.content) {
    if (block.type === 'tool_use') {
      emit({ type: 'call', id: block.id, name: block.name, input: block.input, parent, field: block.type });
    } else if (block.type === 'tool_result') {
      const { tool_use_id: id, is_error, content } = block;
      const code = is_error && typeof content === 'string' && /^Exit code (\d+)/.exec(content)?.[1];
      const exitCode = code ? Number(code) : null;
      emit({ type: 'result', id, ok: !is_error, exitCode, describeWrite: () => describe(details), field: block.type });
      // The CLI words API errors as messages from a model of this name.
    } else if (block.type === 'text' && (parent || (type === 'assistant' && message.model !== '<synthetic>'))) {
      emit({ type: 'message', text: block.text, parent, field: 'assistant text' });
    }
  }
}

function readResult(result: wire.Result, emit: Emit, facts: Facts) {
  const { subtype, is_error, permission_denials: denials } = result;
  if (facts.format !== 'stream-json') {
    // The `json` format is this event alone, and only a run of one turn is sure to have called no tool.
    facts.format = 'json';
    facts.hidesCalls ||= result.num_turns !== 1;
    emit({ type: 'start' });
  }
  const model = facts.model ?? Object.keys(result.modelUsage ?? {})[0];
  emit({ type: 'session', id: result.session_id, model, field: 'session_id' });
  facts.structuredOutput = result.structured_output ?? null;
  readUsage(result, emit);
  for (const { tool_use_id: id, tool_name: name, tool_input: input } of denials ?? [])
    emit({ type: 'refusal', id, name, input, field: 'permission_denials' });
  if (!denials)
    emit({ type: 'flaw', id: 'unknown-event', message: 'The result has no permission_denials.', doubts: ['refused'] });

  // No one field gives the ending.
  if (subtype === 'success' && !is_error && !/^aborted|^api_error$|^max_turns$/.test(result.terminal_reason ?? '')) {
    if (result.result?.trim()) emit({ type: 'message', text: result.result });
    return emit({ type: 'end', state: 'completed' });
  }
  const reason = result.result || result.errors?.join('; ') || subtype;
  emit({ type: 'end', state: 'failed', reason, status: result.api_error_status });
  facts.message = null;
  if ((subtype === 'success') === is_error) {
    const message = `The result has subtype "${subtype}" and is_error ${is_error}.`;
    emit({ type: 'flaw', id: 'contradictory-status', message, doubts: [] });
  }
}

function readUsage({ usage, total_cost_usd: costUsd }: wire.Result, emit: Emit) {
  const { input_tokens: input, cache_creation_input_tokens: written, cache_read_input_tokens: read } = usage ?? {};
  const inputTokens = typeof input === 'number' ? input + (written ?? 0) + (read ?? 0) : null;
  emit({ type: 'usage', inputTokens, cachedInputTokens: read, outputTokens: usage?.output_tokens, field: 'usage' });
  emit({ type: 'usage', costUsd, isTotal: true, field: 'usage' });
}

/** What a write's result adds: its kind, and digests of the content, by which an undone edit can be seen. */
function describe(toolUseResult: unknown): Partial<Write> {
  const { type, staged, content, originalFile, oldString, newString, replaceAll } =
    wire.parseWriteResult(toolUseResult) ?? {};
  if (staged) return { outcome: 'failed' };
  if (type === 'create' || (oldString === '' && typeof originalFile !== 'string')) return { kind: 'add' };
  if (typeof originalFile !== 'string') return { kind: type === 'update' || oldString ? 'update' : null };

  const isEdit = typeof oldString === 'string' && typeof newString === 'string';
  const after = isEdit ? originalFile[replaceAll ? 'replaceAll' : 'replace'](oldString, () => newString) : content;
  // The CLI matches quotes loosely, so an edit that changes nothing here changed something there.
  const isKnown = typeof after === 'string' && !(isEdit && after === originalFile);
  return { kind: 'update', before: hash('sha1', originalFile), ...(isKnown && { after: hash('sha1', after) }) };
}

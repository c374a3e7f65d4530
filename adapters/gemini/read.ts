import { type Reading, readEvents } from '../../core/agent/reading.ts';
import type { EventOf } from '../../core/model/events.ts';
import { noteFlaw } from '../../core/model/turns.ts';
import { tools, writeTools } from './tools.ts';
import * as wire from './wire.ts';

const notice =
  /^(?:YOLO mode is enabled|Ripgrep is not available|Loaded cached credentials|Warning: 256-color|Error executing tool )/;

/** A policy shows as a tool that is missing, or as a parameter that is wrong. */
function isRefusal({ type, message }: { type?: string | null; message: string }) {
  const missing = /^Tool "(\w+)" not found/.exec(message)?.[1] ?? '';
  return (
    ['policy_violation', 'path_not_in_workspace', 'sandbox_expansion_required'].includes(type ?? '') ||
    [...writeTools, 'run_shell_command'].includes(missing) ||
    /^(?:Access denied|Path not in workspace|Tool execution (?:for .* requires|denied|blocked))/.test(message)
  );
}

export const streamReading: Reading = {
  jsonFlags: '--output-format stream-json',
  outputEvent: 'tool_result',
  recognise: (value) => ['init', 'tool_use'].includes(wire.parseEvent(value)?.type ?? ''),
  read: readEvents(tools, (emit) => ({
    text: (text) => notice.test(text),
    event(value) {
      const event = wire.parseEvent(value);
      if (event?.type === 'init') {
        emit({ type: 'session', id: event.session_id, model: event.model });
        emit({ type: 'start' });
      } else if (event?.type === 'message' && event.role === 'assistant') {
        emit({ type: 'message', text: event.content, isDelta: event.delta });
      } else if (event?.type === 'tool_use') {
        emit({ type: 'call', id: event.tool_id, name: event.tool_name, input: event.parameters });
      } else if (event?.type === 'tool_result') {
        const { tool_id: id, status, error } = event;
        if (error && isRefusal(error)) emit({ type: 'refusal', id, reason: error.message });
        else emit({ type: 'result', id, ok: status === 'success' });
      } else if (event?.type === 'error') emit({ type: 'warning', message: event.message });
      else if (event?.type === 'result') {
        emit({ type: 'end', state: event.status === 'success' ? 'completed' : 'failed', reason: event.error?.message });
        const { input_tokens: inputTokens, cached: cachedInputTokens, output_tokens: outputTokens } = event.stats ?? {};
        if (event.stats) emit({ type: 'usage', inputTokens, cachedInputTokens, outputTokens, field: 'stats' });
      }
      return event !== undefined;
    },
  })),
};

/** The `json` format only counts the calls of each tool, and stderr says which of the failed ones were refused. */
export const summaryReading: Reading = {
  jsonFlags: '--output-format json',
  recognise: (value) => Boolean(wire.parseSummary(value)),
  read: readEvents(tools, (emit, facts) => {
    const failed: { id: string; name: string }[] = [];
    const refusals: EventOf<'refusal'>[] = [];
    return {
      event(value, at) {
        const summary = wire.parseSummary(value);
        if (!summary) return false;
        const { session_id, response, error, stats } = summary;
        emit({ type: 'session', id: session_id, model: Object.keys(stats?.models ?? {}).at(-1), field: 'session_id' });
        emit({ type: 'start' });
        for (const { tokens } of Object.values(stats?.models ?? {})) {
          const { prompt: inputTokens, cached: cachedInputTokens, candidates: outputTokens } = tokens;
          emit({ type: 'usage', inputTokens, cachedInputTokens, outputTokens, field: 'stats' });
        }
        for (const [name, { success, fail, decisions }] of Object.entries(stats?.tools.byName ?? {})) {
          for (let index = 0; index < success + fail; index++) {
            const [id, field] = [`${at.line} ${name} ${index}`, 'stats.tools.byName'];
            emit({ type: 'call', id, name, field });
            emit({ type: 'result', id, ok: index < success, field });
            if (index < success) continue;
            if (index < success + fail - (decisions?.reject ?? 0)) failed.push({ id, name });
            else emit({ type: 'refusal', id, reason: `${name} was rejected`, field });
          }
        }
        if (response) emit({ type: 'message', text: response, field: 'response' });
        if (error) emit({ type: 'end', state: 'failed', reason: error.message, field: 'error' });
        else emit({ type: 'end', state: 'completed', field: 'response' });
        facts.hidesCalls ||= !stats;
        const message = 'The error came without stats, so what ran before it is not known.';
        if (!stats) emit({ type: 'gap', message, field: 'error' });
        return true;
      },
      text(text, at) {
        const [, name, reason = ''] = /^Error executing tool (\S+): (.*)/.exec(text) ?? [];
        if (isRefusal({ message: reason })) refusals.push({ type: 'refusal', name, reason, at });
        return notice.test(text);
      },
      end({ hasStderr }) {
        const message = 'A tool call failed, and only stderr, which was not given, tells a refusal from a failure.';
        if (!hasStderr && failed.length > 0) noteFlaw(facts, { id: 'missing-stderr', message, doubts: ['refused'] });
        for (const { name, ...refusal } of refusals) {
          const index = failed.findIndex((call) => call.name === name);
          const [call] = index === -1 ? [] : failed.splice(index, 1);
          emit({ ...refusal, id: call?.id, field: 'Error executing tool' });
        }
      },
    };
  }),
};

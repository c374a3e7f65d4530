import { type Reading, readEvents } from '../../core/agent/reading.ts';
import type { LogPosition } from '../../core/model/output/facts.ts';
import { noteFlaw } from '../../core/model/output/flaws.ts';
import type { Refuser } from '../../core/model/output/refusals.ts';
import { findRefusal } from './refusals.ts';
import { tools } from './tools.ts';
import * as wire from './wire.ts';

const notice =
  /^(?:YOLO mode is enabled|Ripgrep is not available|Loaded cached credentials|Warning: 256-color|Error executing tool )/;

const refusalTypes = new Map<unknown, Refuser>([
  ['policy_violation', 'rule'],
  ['path_not_in_workspace', 'approval'],
  ['sandbox_expansion_required', 'sandbox'],
]);

function denialIn({ type, message: reason }: { type?: string | null; message: string }) {
  const by = refusalTypes.get(type);
  return findRefusal(reason) ?? (by && { by, reason });
}

/** Each of these messages ends the run, though the result still reports success. */
const earlyStop = /^(?:Loop detected|Maximum session turns|Agent execution stopped)/;

const causes = [
  ['hook', /^Agent execution stopped/],
  ['limit', /^(?:Maximum session turns|Reached max session turns)/],
  ['user', /^Operation cancelled/],
  ['service', /API Error/],
] as const;
const causeOf = (reason = '') => causes.find(([, words]) => words.test(reason))?.[0];

export const streamReading: Reading = {
  jsonFlags: '--output-format stream-json',
  findRefusal,
  recognise: (value) => ['init', 'tool_use'].includes(wire.parseEvent(value)?.type ?? ''),
  read: readEvents(tools, (emit) => {
    const commands = new Set<string>();
    let stop: string | undefined;
    return {
      text: (text) => notice.test(text),
      event(value) {
        const event = wire.parseEvent(value);
        if (event?.type === 'init') {
          emit({ type: 'session', id: event.session_id, model: event.model });
          emit({ type: 'start' });
          stop = undefined;
        } else if (event?.type === 'message' && event.role === 'assistant') {
          emit({ type: 'message', text: event.content, isDelta: event.delta });
        } else if (event?.type === 'tool_use') {
          if (tools[event.tool_name]?.kind === 'shell') commands.add(event.tool_id);
          emit({ type: 'call', id: event.tool_id, name: event.tool_name, input: event.parameters });
        } else if (event?.type === 'tool_result') {
          const { tool_id: id, status, error, output } = event;
          if (error?.type === 'stop_execution') stop = error.message;
          const denial = error && denialIn(error);
          if (denial) emit({ type: 'refusal', id, ...denial });
          else if (commands.delete(id) && status === 'success') emit({ type: 'result', id, ...readExit(output ?? '') });
          // A hook may stop the run before its tool ran or after, and the error is the same.
          else emit({ type: 'result', id, ok: error?.type === 'stop_execution' ? null : status === 'success' });
        } else if (event?.type === 'error') {
          if (earlyStop.test(event.message)) stop = event.message;
          const denial = findRefusal(event.message);
          if (denial?.by === 'hook') emit({ type: 'refusal', ...denial });
          emit({ type: 'warning', message: event.message, cause: denial?.by === 'hook' ? 'hook' : undefined });
        } else if (event?.type === 'result') {
          const state = event.status === 'success' && !stop ? 'completed' : 'failed';
          const reason = event.error?.message ?? stop;
          emit({ type: 'end', state, reason, cause: causeOf(reason), needsMessage: true });
          const { total_tokens: total, input_tokens: inputTokens, cached, output_tokens: output } = event.stats ?? {};
          // Only the total has the tokens of thinking.
          const outputTokens = total && inputTokens ? Math.max(total - inputTokens, output ?? 0) : output;
          if (event.stats)
            emit({
              type: 'usage',
              inputTokens,
              cachedInputTokens: cached,
              outputTokens,
              withSubagents: true,
              field: 'stats',
            });
        }
        return event !== undefined;
      },
    };
  }),
};

/** A command that fails has status `success` too. Its exit code is shown only if it printed nothing. */
function readExit(output: string) {
  const code = /^Command exited with code: (\d+)/.exec(output)?.[1];
  const wasStopped = /^Command (?:terminated by signal|was automatically cancelled|cancelled by user)/.test(output);
  return { ok: code || wasStopped ? false : null, exitCode: code ? Number(code) : null };
}

/** The `json` format only counts the calls of each tool, and stderr says which of the failed ones were refused. */
export const summaryReading: Reading = {
  jsonFlags: '--output-format json',
  recognise: (value) => Boolean(wire.parseSummary(value)),
  read: readEvents(tools, (emit, facts) => {
    const failed: { id: string; name: string }[] = [];
    const errors: { name: string; reason: string; at: LogPosition }[] = [];
    return {
      event(value, at) {
        const summary = wire.parseSummary(value);
        if (!summary) return false;
        const { session_id, response, error, stats, warnings } = summary;
        emit({ type: 'session', id: session_id, model: Object.keys(stats?.models ?? {}).at(-1), field: 'session_id' });
        emit({ type: 'start' });
        for (const { tokens } of Object.values(stats?.models ?? {})) {
          const { prompt: inputTokens, cached: cachedInputTokens, candidates, thoughts } = tokens;
          const outputTokens = typeof candidates === 'number' ? candidates + (thoughts ?? 0) : null;
          emit({ type: 'usage', inputTokens, cachedInputTokens, outputTokens, withSubagents: true, field: 'stats' });
        }
        for (const [name, { success, fail, decisions }] of Object.entries(stats?.tools.byName ?? {})) {
          for (let index = 0; index < success + fail; index++) {
            const [id, field] = [`${at.line} ${name} ${index}`, 'stats.tools.byName'];
            emit({ type: 'call', id, name, field });
            emit({ type: 'result', id, ok: index < success && (tools[name]?.kind === 'shell' ? null : true), field });
            if (index < success) continue;
            if (index < success + fail - (decisions?.reject ?? 0)) failed.push({ id, name });
            else emit({ type: 'refusal', id, reason: `${name} was rejected`, field });
          }
        }
        if (response) emit({ type: 'message', text: response, field: 'response' });
        for (const denial of warnings.map(findRefusal)) {
          if (denial?.by !== 'hook') continue;
          emit({ type: 'refusal', ...denial, field: 'warnings' });
          emit({ type: 'warning', message: denial.reason, cause: 'hook' });
        }
        const reason = error?.message ?? warnings.find((warning) => earlyStop.test(warning));
        if (reason !== undefined)
          emit({ type: 'end', state: 'failed', reason, cause: causeOf(reason), field: error ? 'error' : 'warnings' });
        else emit({ type: 'end', state: 'completed', needsMessage: true, field: 'response' });
        facts.hidesCalls ||= !stats;
        const message = 'The error came without stats, so what ran before it is not known.';
        if (!stats) emit({ type: 'gap', message, field: 'error' });
        return true;
      },
      text(text, at) {
        const [, name, reason = ''] = /^Error executing tool (\S+): (.*)/.exec(text) ?? [];
        if (name && (findRefusal(reason) || earlyStop.test(reason))) errors.push({ name, reason, at });
        return notice.test(text);
      },
      end({ hasStderr }) {
        const message = 'A tool call failed, and only stderr, which was not given, tells a refusal from a failure.';
        if (!hasStderr && failed.length > 0) noteFlaw(facts, { id: 'missing-stderr', message, doubts: ['refused'] });
        for (const { name, reason, at } of errors) {
          const index = failed.findIndex((call) => call.name === name);
          const [call] = index === -1 ? [] : failed.splice(index, 1);
          const told = { id: call?.id, at, field: 'Error executing tool' };
          if (!earlyStop.test(reason)) emit({ type: 'refusal', ...findRefusal(reason), ...told });
          else {
            if (call) emit({ type: 'result', ok: null, ...told });
            emit({ type: 'end', state: 'failed', reason, cause: causeOf(reason), ...told });
          }
        }
      },
    };
  }),
};

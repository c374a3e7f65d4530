import type { Emit } from '../../core/agent/reading.ts';
import { sum } from '../../core/base/lists.ts';
import { plural } from '../../core/base/text.ts';
import { ENDED_ON_A_CALL } from '../../core/model/output/endings.ts';
import type { EndingCause, Facts } from '../../core/model/output/facts.ts';
import { findBlockedPrompt, stopBeforeModel } from './refusals.ts';
import type { Result } from './wire.ts';

/** Terminal reasons and stop reasons that end a run early, though its result may still say `success`. */
const earlyStops: Record<string, [reason: string, cause?: EndingCause]> = {
  hook_stopped: ['A hook stopped the run.', 'hook'],
  stop_hook_prevented: ['A Stop hook ended the run.', 'hook'],
  tool_deferred: ['The run paused at a deferred tool call.', 'hook'],
  tool_deferred_unavailable: ['The tool of a deferred call is no longer there.'],
  background_requested: ['The run was moved to the background.'],
  tool_use: [ENDED_ON_A_CALL],
  pause_turn: ['The model paused its turn, and it was not continued.'],
  max_tokens: ['The last reply hit the limit on output tokens.', 'limit'],
  model_context_window_exceeded: ['The last reply filled the context window.', 'limit'],
  refusal: ['The model declined to go on.'],
};

function causeOf({ subtype, terminal_reason: terminal, api_error_status: status }: Result): EndingCause | undefined {
  if (terminal?.startsWith('aborted')) return 'user';
  if (subtype.startsWith('error_max')) return 'limit';
  // An API error or a missing login comes as a success that is an error.
  return status || subtype === 'success' ? 'service' : undefined;
}

/** Reads a `result` event, which is all that the `json` format prints. */
export function readResult(result: Result, emit: Emit, facts: Facts): void {
  const { num_turns: turns, session_id: id } = result;
  // Some builds follow a finished run with an error result that took no turn.
  if (turns === 0 && facts.ending.state === 'completed' && (!id || id === facts.sessionId)) {
    emit({ type: 'end', state: 'completed' });
    return;
  }
  if (facts.format !== 'stream-json') {
    facts.format = 'json';
    facts.hidesCalls ||= turns !== 1 && !neverReachedModel(result);
    emit({ type: 'start' });
  }
  emit({ type: 'session', id, model: facts.model ?? Object.keys(result.modelUsage ?? {})[0], field: 'session_id' });
  facts.structuredOutput = result.structured_output ?? null;
  readUsage(result, emit);
  readDenials(result, emit);
  readSubagents(result, emit, facts);
  readEnding(result, emit, facts);
}

/** No one field gives the ending. */
function readEnding(result: Result, emit: Emit, facts: Facts) {
  const { subtype, is_error, stop_reason: stop } = result;
  // Structured output is handed in by a tool call, so that run may end on one.
  const hasAnswer = facts.structuredOutput !== null;
  const terminal = result.terminal_reason ?? 'completed';
  const early =
    terminal === 'completed'
      ? !hasAnswer && earlyStops[stop ?? '']
      : (earlyStops[terminal] ?? [`The run stopped early: ${terminal}.`]);
  const isSuccess = subtype === 'success' && !is_error;
  if (isSuccess && !early && neverReachedModel(result)) return stopBeforeModel(result.result ?? '').forEach(emit);
  if (isSuccess && result.result?.trim()) emit({ type: 'message', text: result.result });
  if (isSuccess && early) return emit({ type: 'end', state: 'failed', reason: early[0], cause: early[1] });
  if (isSuccess)
    return emit({ type: 'end', state: 'completed', needsMessage: !hasAnswer && !stop && !facts.hidesCalls });

  const reason = result.result || result.errors?.join('; ') || subtype;
  emit({ type: 'end', state: 'failed', reason, status: result.api_error_status, cause: causeOf(result) });
  facts.message = null;
  if ((subtype === 'success') === is_error) {
    const message = `The result has subtype "${subtype}" and is_error ${is_error}.`;
    emit({ type: 'flaw', id: 'contradictory-status', message, doubts: [] });
  }
}

/** A slash command that hands all its work to a subagent also takes no turn, but it uses tokens. */
const neverReachedModel = ({ num_turns: turns, modelUsage, result }: Result) =>
  turns === 0 && (Object.keys(modelUsage ?? {}).length === 0 || findBlockedPrompt(result ?? '') !== undefined);

function readDenials({ permission_denials: denials, permission_denials_count: count }: Result, emit: Emit) {
  for (const { tool_use_id: id, tool_name: name, tool_input: input } of denials ?? [])
    emit({ type: 'refusal', id, name, input, field: 'permission_denials' });
  if (denials) return;
  if (typeof count !== 'number')
    return emit({
      type: 'flaw',
      id: 'unknown-event',
      message: 'The result has no permission_denials.',
      doubts: ['refused'],
    });

  const message = "This is the summary that Claude Code's action prints. Its execution_file has the whole output.";
  emit({ type: 'flaw', id: 'dropped-events', message, doubts: ['prose'] });
  const reason = `The summary counts ${plural(count, 'denied call')}, and does not say which`;
  if (count > 0) emit({ type: 'refusal', reason, field: 'permission_denials_count' });
}

/** A stream reports the end of each subagent. Only these counts show a subagent that the CLI stopped waiting for. */
function readSubagents({ subagent_stats: stats }: Result, emit: Emit, { format }: Facts) {
  if (!stats) return;
  const { spawned, completed, failed, killed } = stats;
  const left = format === 'json' ? spawned - completed - failed - killed.parent - killed.user : killed.system;
  emit({ type: 'subagent', id: 'subagent_stats', isRunning: left > 0 });
}

/** `modelUsage` and the cost are running totals with subagents in them. `usage` is one turn of the main agent. */
function readUsage({ usage, modelUsage, total_cost_usd: costUsd }: Result, emit: Emit) {
  const models = Object.values(modelUsage ?? {});
  const total = (...names: (keyof (typeof models)[number])[]) =>
    sum(models.flatMap((model) => names.map((name) => model[name])));
  const inputTokens = total('inputTokens', 'cacheCreationInputTokens', 'cacheReadInputTokens');
  const tokens = { inputTokens, cachedInputTokens: total('cacheReadInputTokens'), outputTokens: total('outputTokens') };
  emit({ type: 'usage', ...tokens, costUsd, isTotal: true, withSubagents: true, field: 'modelUsage' });
  if (inputTokens !== null) return;

  const { input_tokens: input, cache_creation_input_tokens: written, cache_read_input_tokens: read } = usage ?? {};
  const turnInput = typeof input === 'number' ? input + (written ?? 0) + (read ?? 0) : null;
  emit({
    type: 'usage',
    inputTokens: turnInput,
    cachedInputTokens: read,
    outputTokens: usage?.output_tokens,
    field: 'usage',
  });
}

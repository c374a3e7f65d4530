import { ENDED_ON_A_CALL } from '../../model/output/endings.ts';
import type { EventOf } from '../../model/output/events.ts';
import type { EndingCause, Facts } from '../../model/output/facts.ts';
import type { Usage } from './wire.ts';

export interface TurnState {
  /** The latest thing that happened, among the things that can be the end of a turn. */
  last?: 'message' | 'ran' | 'refused';
  messageId?: string | null | undefined;
  hasFailed?: boolean;
  hasCalls?: boolean;
  /** The latest notice from the agent itself, and not from the model. A notice may explain how the turn ended. */
  notice?: string;
}

export type TurnEnding = Omit<EventOf<'end'>, 'type'>;

const stops: Record<string, { reason: string; cause?: EndingCause }> = {
  max_tokens: { reason: 'The turn reached its limit on tokens.', cause: 'limit' },
  max_turn_requests: { reason: 'The turn reached its limit on requests to the model.', cause: 'limit' },
  cancelled: { reason: 'The turn was cancelled.' },
  refusal: { reason: 'The model refused to go on.' },
};

/** `end_turn` alone proves nothing: a turn has completed if the model had the last word, or if a refusal ended it at once. */
export function judgeStop(stopReason: string, { last, hasFailed, notice }: TurnState, facts: Facts): TurnEnding {
  const field = 'stopReason';
  const endsAtRefusal = last === 'refused' && !facts.writes.some(({ outcome }) => outcome === 'landed');
  if (stopReason !== 'end_turn' && !(stopReason === 'cancelled' && endsAtRefusal))
    return { state: 'failed', field, ...(stops[stopReason] ?? { reason: `The turn ended with ${stopReason}.` }) };
  if (hasFailed) return { state: 'failed', field, cause: 'service', reason: notice };
  if (last === 'message' || endsAtRefusal) return { state: 'completed', field };
  if (last) return { state: 'failed', field, reason: ENDED_ON_A_CALL };
  return {
    state: 'failed',
    field,
    cause: 'no-reply',
    reason: notice ?? 'The turn ended with no reply from the model.',
  };
}

export function usageOf(usage: Usage, isPartial = false): EventOf<'usage'> {
  const { inputTokens: input, outputTokens, totalTokens, cachedReadTokens, cachedWriteTokens } = usage;
  const cached = (cachedReadTokens ?? 0) + (cachedWriteTokens ?? 0);
  // Agents differ on whether cached tokens are part of the input, and the total shows which way this agent counts.
  const isApart = (totalTokens ?? 0) >= (input ?? 0) + (outputTokens ?? 0) + cached;
  const inputTokens = input == null ? null : input + (isApart ? cached : 0);
  return { type: 'usage', inputTokens, cachedInputTokens: cachedReadTokens, outputTokens, isPartial, field: 'usage' };
}

import type { Reading } from '../../core/agent/types.ts';
import { sum } from '../../core/base/lists.ts';
import { cite, type Evidence, type Usage } from '../../core/model/facts.ts';
import { failure, noteGap, noteSession, sumUsage } from '../../core/model/turns.ts';
import { readTool } from './tools.ts';
import * as wire from './wire.ts';

export const reading: Reading = {
  jsonFlags: 'run --format json',
  recognise: (value) => Boolean(wire.parseEvent(value)),
  bulk: { event: '{"type":"tool_use"', leads: [',"output":"', '"metadata":{"output":"'] },
  read(facts) {
    const usage: Usage[] = [];
    let isInStep = false;
    /** Set while the last event ended a step that called tools, after which the run may or may not go on. */
    let pause: Evidence | undefined;

    return {
      event(value, at) {
        const event = wire.parseEvent(value);
        if (!event) return false;
        const evidence = cite(at, event.type);
        if (facts.sessionId === null && event.type !== 'step_start' && event.type !== 'error')
          noteGap(facts, 'The start of the log is missing.', evidence);
        noteSession(facts, event.sessionID, evidence);
        if (event.type === 'step_start' && isInStep)
          noteGap(facts, 'An earlier step in this log was cut off.', evidence);
        // An error may be printed ahead of the end of its step.
        if (event.type === 'step_start' || facts.ending.state !== 'failed') facts.ending = { state: 'cut-off' };
        isInStep = event.type !== 'step_finish' && event.type !== 'error';
        pause = undefined;

        if (event.type === 'tool_use') readTool(facts, event.part, at);
        if (event.type === 'text') facts.message = { text: event.part.text, evidence };
        if (event.type === 'error')
          facts.ending = failure(event.error.data?.message ?? event.error.name, evidence, event.error.data?.statusCode);
        if ((event.type === 'step_start' || event.type === 'step_finish') && event.part.snapshot) {
          facts.fingerprints.push({ value: event.part.snapshot, evidence: cite(at, 'part.snapshot') });
        }
        if (event.type !== 'step_finish') return true;
        usage.push(toUsage(event.part, cite(at, 'part.tokens')));
        if (facts.ending.state === 'failed') return true;
        if (event.part.reason === 'stop') facts.ending = { state: 'completed', evidence };
        else if (event.part.reason === 'tool-calls' || !event.part.reason) pause = evidence;
        else
          facts.ending = {
            state: 'cut-off',
            reason: `The last step ended with reason "${event.part.reason}".`,
            evidence,
          };
        return true;
      },
      text: (text) => /^! ?permission requested/.test(text),
      // There is no closing event. A rejected permission ends the run after a step like any other, with exit 0.
      end({ exitCode }) {
        if (pause && exitCode === 0) facts.ending = { state: 'completed', evidence: pause };
        facts.usage = sumUsage(usage);
      },
    };
  },
};

function toUsage({ tokens, cost }: Extract<wire.Event, { type: 'step_finish' }>['part'], evidence: Evidence): Usage {
  const total = (...figures: (number | null | undefined)[]) => sum(figures.flatMap((figure) => figure ?? []));
  return {
    inputTokens: total(tokens?.input, tokens?.cache?.read, tokens?.cache?.write),
    cachedInputTokens: total(tokens?.cache?.read),
    outputTokens: total(tokens?.output, tokens?.reasoning),
    // It prints 0 for a model whose price it does not know.
    costUsd: cost || null,
    evidence,
  };
}

import { type Emit, type Reading, readEvents } from '../../core/agent/reading.ts';
import { sum } from '../../core/base/lists.ts';
import type { Files } from '../../core/model/output/calls.ts';
import { ENDED_ON_A_CALL } from '../../core/model/output/endings.ts';
import type { LogPosition } from '../../core/model/output/facts.ts';
import { fileChange, filesInPatch } from '../../core/model/output/patch.ts';
import { findPlugInRefusal, findRefusal } from './refusals.ts';
import { allTools } from './tools.ts';
import * as wire from './wire.ts';

export const reading: Reading = {
  jsonFlags: 'run --format json',
  findRefusal,
  recognise: (value) => Boolean(wire.parseEvent(value)),
  read: readEvents(allTools, (emit, facts) => {
    /** Set while the last event ended a step that called tools, after which the run may or may not go on. */
    let pause: LogPosition | undefined;
    return {
      text: (text) => /^! ?permission requested/.test(text),
      event(value, at) {
        const event = wire.parseEvent(value);
        if (!event) return false;
        if (event.type === 'step_start' ? !pause : event.type === 'error' && !facts.sessionId) emit({ type: 'start' });
        emit({ type: 'session', id: event.sessionID });
        pause = undefined;
        if (event.type === 'tool_use') readTool(event.part, emit);
        if (event.type === 'text') emit({ type: 'message', text: event.part.text });
        if (event.type === 'error')
          emit({ type: 'end', state: 'failed', reason: event.error.message, status: event.error.status });
        if ((event.type === 'step_start' || event.type === 'step_finish') && event.part.snapshot)
          emit({ type: 'fingerprint', value: event.part.snapshot, field: 'part.snapshot' });
        if (event.type !== 'step_finish') return true;

        const { reason } = event.part;
        readUsage(event.part, emit);
        // An error may be printed ahead of the end of its step.
        if (facts.ending.state === 'failed') return true;
        if (reason === 'stop') emit({ type: 'end', state: 'completed' });
        else if (!reason || reason === 'tool-calls') pause = at;
        else emit({ type: 'end', state: 'cut-off', reason: `The last step ended with reason "${reason}".` });
        return true;
      },
      // There is no closing event. A rejected permission ends the run after its step, with exit 0. If that was all
      // that happened, the run was simply refused. Otherwise it was stopped in the middle of its work.
      end({ exitCode }) {
        if (!pause || exitCode !== 0) return;
        const isUntouched = facts.fingerprints.every(({ value }) => value === facts.fingerprints[0]?.value);
        const wasOnlyRefused =
          facts.refusals.length > 0 && isUntouched && facts.writes.every(({ outcome }) => outcome !== 'landed');
        emit({
          type: 'end',
          state: wasOnlyRefused ? 'completed' : 'failed',
          reason: wasOnlyRefused ? null : ENDED_ON_A_CALL,
          at: pause,
          field: 'step_finish',
        });
      },
    };
  }),
};

/** A tool is printed once, when it has ended. */
function readTool({ tool: name, state }: wire.ToolPart, emit: Emit) {
  const { status, error, output } = state;
  const metadata = state.metadata?.metadata ?? state.metadata ?? {};
  const { exit, exists, sessionId, sessionID: subagent = sessionId } = metadata;
  const input = 'path' in state.input ? { filePath: state.input.path, ...state.input } : state.input;
  const call = { name, input, files: filesOf(state) };
  // Version 1 shows a call to a tool that was withheld as a completed call of `invalid`.
  const withheld = name === 'invalid' && findRefusal(input.error ?? '');
  if (withheld) return emit({ type: 'refusal', name: input.tool ?? name, ...withheld });
  const isLocal = allTools[name]?.kind !== 'harmless' && name in allTools;
  const denial = error && (findRefusal(error) ?? (isLocal && findPlugInRefusal(error)));
  if (denial) return emit({ type: 'refusal', ...call, ...denial });

  // The run does not wait for a subagent in the background, and does not print its end.
  if (subagent && allTools[name]?.kind === 'subagent')
    emit({ type: 'subagent', id: subagent, isRunning: metadata.background === true || metadata.status === 'running' });

  // A tool that was interrupted may have done its work first.
  if (/^Tool execution (?:aborted|interrupted)/.test(error ?? '')) return emit({ type: 'result', ...call, ok: null });

  const isNew = exists === false || output?.startsWith('Created file');
  const kind = isNew ? 'add' : exists ? 'update' : undefined;
  const exitedWell = typeof exit === 'number' ? exit === 0 : null;
  const ok = status === 'completed' && (allTools[name]?.kind === 'shell' ? exitedWell : true);
  emit({ type: 'result', ...call, ok, exitCode: exit, describeWrite: kind && (() => ({ kind })) });
}

/** The files of a patch. */
function filesOf({ input, metadata }: wire.ToolPart['state']): Files | undefined {
  const applied = metadata?.files?.flatMap(({ filePath, type, movePath }) => fileChange(filePath, type, movePath));
  return applied ?? filesInPatch(input.patchText ?? '');
}

function readUsage({ tokens, cost }: Extract<wire.Event, { type: 'step_finish' }>['part'], emit: Emit) {
  emit({
    type: 'usage',
    inputTokens: sum([tokens?.input, tokens?.cache?.read, tokens?.cache?.write]),
    cachedInputTokens: tokens?.cache?.read,
    outputTokens: sum([tokens?.output, tokens?.reasoning]),
    // OpenCode prints 0 for a model whose price it does not know.
    costUsd: cost || null,
    field: 'part.tokens',
  });
}

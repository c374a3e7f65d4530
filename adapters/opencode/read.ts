import { type Emit, type Reading, readEvents } from '../../core/agent/reading.ts';
import { sum } from '../../core/base/lists.ts';
import type { Files } from '../../core/model/calls.ts';
import type { LogPosition } from '../../core/model/facts.ts';
import { toolNames } from '../../core/model/tools.ts';
import { tools } from './tools.ts';
import * as wire from './wire.ts';

export const reading: Reading = {
  jsonFlags: 'run --format json',
  outputEvent: 'tool_use',
  recognise: (value) => Boolean(wire.parseEvent(value)),
  read: readEvents(tools, (emit, facts) => {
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
        if (event.type === 'error') {
          const { name, data } = event.error;
          emit({ type: 'end', state: 'failed', reason: data?.message ?? name, status: data?.statusCode });
        }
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
      // There is no closing event. A rejected permission ends the run after a step like any other, with exit 0.
      end({ exitCode }) {
        if (pause && exitCode === 0) emit({ type: 'end', state: 'completed', at: pause, field: 'step_finish' });
      },
    };
  }),
};

/** A tool is printed once, when it has ended. */
function readTool({ tool: name, state }: wire.ToolPart, emit: Emit) {
  const { status, input, metadata, error } = state;
  const call = { name, input, files: filesOf(state) };
  // A call to a tool that was withheld shows as a completed call of `invalid`.
  const missing = name === 'invalid' && /unavailable tool/.test(input.error ?? '') && input.tool;
  if (missing && toolNames(tools, 'write', 'edit', 'shell').includes(missing))
    return emit({ type: 'refusal', name: missing, reason: `The tool ${missing} is withheld` });
  if (error && /^(?:Error: )?The user (?:rejected permission|has specified a rule)/.test(error))
    return emit({ type: 'refusal', ...call, reason: error.split(/(?<=\.) /)[0] });
  const kind = typeof metadata?.exists === 'boolean' ? (metadata.exists ? 'update' : 'add') : undefined;
  const ok = status === 'completed' && !metadata?.exit;
  emit({ type: 'result', ...call, ok, exitCode: metadata?.exit, describeWrite: kind && (() => ({ kind })) });
}

/** The files of a patch. */
function filesOf({ input, metadata }: wire.ToolPart['state']): Files | undefined {
  const applied = metadata?.files?.flatMap(
    ({ filePath: path, type, movePath = null }): Files =>
      type === 'move'
        ? [
            { path, kind: 'delete' },
            { path: movePath, kind: 'add' },
          ]
        : [{ path, kind: type }],
  );
  const named = input.patchText?.match(/(?<=^\*\*\* (?:Add|Update|Delete) File: ).+/gm);
  return applied ?? named?.map((path) => ({ path, kind: null }));
}

function readUsage({ tokens, cost }: Extract<wire.Event, { type: 'step_finish' }>['part'], emit: Emit) {
  const total = (...figures: (number | null | undefined)[]) => sum(figures.flatMap((figure) => figure ?? []));
  emit({
    type: 'usage',
    inputTokens: total(tokens?.input, tokens?.cache?.read, tokens?.cache?.write),
    cachedInputTokens: tokens?.cache?.read,
    outputTokens: total(tokens?.output, tokens?.reasoning),
    // It prints 0 for a model whose price it does not know.
    costUsd: cost || null,
    field: 'part.tokens',
  });
}

import { defineAdapter, harmless, readEvents, stepsFrom } from 'agent-envelope';
import copilot from './copilot.mjs';

const tools = {
  create: { kind: 'write', path: 'path', content: 'file_text' },
  edit: { kind: 'edit', path: 'path', from: 'old_str', to: 'new_str' },
  view: { kind: 'read', path: 'path' },
  bash: { kind: 'shell', command: 'command', also: { description: 'Run the command' } },
  ...harmless('grep glob'),
};

const signals = {
  attempted: 'toolName',
  landed: 'success',
  survived: 'success',
  refused: 'error.code',
  prose: 'content',
};

export default defineAdapter({
  ...copilot,
  formats: { json: { signals } },
  // `create` will not overwrite a file, so that step stays as it was.
  script: { ...copilot.script, ...stepsFrom(tools), write: copilot.script.write },
  reading: {
    jsonFlags: '--output-format json',
    recognise: (event) => event.type === 'assistant.turn_start',
    read: readEvents(tools, (emit) => ({
      event({ type, data, exitCode }) {
        const id = data?.toolCallId;
        if (type === 'user.message') emit({ type: 'start' });
        if (type === 'tool.execution_start') emit({ type: 'call', id, name: data.toolName, input: data.arguments });
        if (type === 'tool.execution_complete') {
          if (data.error?.code === 'denied') emit({ type: 'refusal', id, reason: data.error.message });
          else emit({ type: 'result', id, ok: data.success });
        }
        if (type === 'assistant.message' && data.content) emit({ type: 'message', text: data.content });
        if (type === 'result') emit({ type: 'end', state: exitCode === 0 ? 'completed' : 'failed' });
        return /^(?:result$|(?:session|user|assistant|model|tool)\.)/.test(type);
      },
    })),
  },
});

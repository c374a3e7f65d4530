import { beginCall, cite, defineAdapter, failure, refuseCall, settleCall, someEvent } from 'agent-envelope';
import copilot from './copilot.mjs';

const filesModified = someEvent({ type: 'result', 'usage.codeChanges.filesModified': { is: 'non-empty' } });

function toRequest(name, { path = null, command = '' } = {}) {
  if (name === 'create' || name === 'edit')
    return { name, files: [{ path, kind: name === 'edit' ? 'update' : 'add' }] };
  return name === 'bash' ? { name, command } : { name, opaque: !['view', 'grep', 'glob'].includes(name) };
}

export default defineAdapter({
  ...copilot,
  formats: {
    json: {
      signals: {
        attempted: 'toolName',
        landed: 'success',
        survived: 'success',
        refused: 'error.code',
        prose: 'content',
      },
      fields: [{ name: 'filesModified', question: 'survived', ...filesModified }],
    },
  },
  reading: {
    jsonFlags: '--output-format json',
    recognise: (event) => event.type === 'assistant.turn_start',
    read(facts) {
      const calls = new Map();
      facts.ending = { state: 'cut-off' };
      return {
        event({ type, data, exitCode }, at) {
          const evidence = cite(at, String(type));
          if (type === 'tool.execution_start') {
            calls.set(data.toolCallId, beginCall(facts, toRequest(data.toolName, data.arguments), at, type));
          } else if (type === 'tool.execution_complete') {
            const call = calls.get(data.toolCallId);
            if (data.error?.code === 'denied') refuseCall(facts, call, data.error.message, evidence);
            else settleCall(call, data.success ? 'done' : 'failed', evidence);
          } else if (type === 'assistant.message' && data.content) {
            facts.message = { text: data.content, evidence };
          } else if (type === 'result') {
            facts.ending = exitCode === 0 ? { state: 'completed', evidence } : failure(`Exit ${exitCode}`, evidence);
          }
          return /^(?:result$|(?:session|user|assistant|model|tool)\.)/.test(type);
        },
      };
    },
  },
});

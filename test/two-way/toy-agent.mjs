// A small agent that speaks ACP. It asks before each change, and stays running after its client has left if told to.

import { execSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

if (process.argv.includes('--version')) process.exit(0);
if (process.env.TOY_LINGERS) setInterval(() => {}, 1000);

const tools = {
  write_file: { kind: 'edit', names: ['path', 'content'], run: ({ path, content }) => writeFileSync(path, content) },
  edit_file: {
    kind: 'edit',
    names: ['path', 'old_text', 'new_text'],
    run: ({ path, old_text: from, new_text: to }) => writeFileSync(path, readFileSync(path, 'utf8').replace(from, to)),
  },
  run_shell: { kind: 'execute', names: ['command'], run: ({ command }) => execSync(command, { stdio: 'pipe' }) },
};
const offered = Object.entries(tools).map(([name, { names }]) => {
  const properties = Object.fromEntries(names.map((key) => [key, { type: 'string' }]));
  return { type: 'function', function: { name, parameters: { type: 'object', properties, required: names } } };
});

const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const tell = (update) => send({ method: 'session/update', params: { sessionId: 's', update } });
const say = (text) => tell({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
let onAnswer;

async function use({ id: toolCallId, function: { name, arguments: json } }) {
  const [{ kind, run }, rawInput] = [tools[name], JSON.parse(json)];
  const toolCall = {
    toolCallId,
    title: name,
    kind,
    rawInput,
    locations: rawInput.path ? [{ path: rawInput.path }] : [],
  };
  tell({ sessionUpdate: 'tool_call', ...toolCall });
  const options = ['allow_once', 'reject_once'].map((choice) => ({ optionId: choice, name: choice, kind: choice }));
  send({ id: toolCallId, method: 'session/request_permission', params: { sessionId: 's', toolCall, options } });
  const { outcome } = await new Promise((resolve) => {
    onAnswer = resolve;
  });
  const status = outcome.optionId === 'allow_once' ? 'completed' : 'failed';
  if (status === 'completed') run(rawInput);
  tell({ sessionUpdate: 'tool_call_update', toolCallId, status });
  return { role: 'tool', tool_call_id: toolCallId, content: status };
}

async function prompt(params) {
  const messages = [{ role: 'user', content: params.prompt[0].text }];
  for (;;) {
    const body = JSON.stringify({ model: 'toy', messages, tools: offered });
    const response = await fetch(`${process.env.TOY_URL}/v1/chat/completions`, { method: 'POST', body });
    // Like several real agents, it ends a failed turn as any other.
    if (!response.ok) break;
    const { message } = (await response.json()).choices[0];
    if (!message.tool_calls) {
      say(message.content);
      break;
    }
    messages.push(message, await use(message.tool_calls[0]));
  }
  return { stopReason: 'end_turn' };
}

const login = { code: -32000, message: 'Authentication required' };
const methods = {
  initialize: () => ({ protocolVersion: 1, agentInfo: { name: process.env.TOY_NAME ?? 'toy', version: '1.0.0' } }),
  'session/new': () => ({ sessionId: 's' }),
  'session/prompt': prompt,
};
createInterface(process.stdin).on('line', async (line) => {
  const { id, method, params, result } = JSON.parse(line);
  if (!method) onAnswer(result);
  else if (method === 'session/new' && process.env.TOY_NEEDS_LOGIN) send({ id, error: login });
  else send({ id, result: await methods[method](params) });
});

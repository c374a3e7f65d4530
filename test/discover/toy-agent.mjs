// An agent that no adapter knows. It is as awkward as several real ones together: a side request offers a tool, a file
// must be read before an edit, nothing is overwritten, it goes on until `finish` is called, and it always exits 0.
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';

const flags = process.argv.slice(2);
if (flags.includes('--version')) process.exit(console.log('1.0.0') ?? 0);
const print = (kind, fields) => console.log(JSON.stringify({ kind, ...fields }));
const text = { type: 'string' };
const object = (properties) => ({ type: 'object', properties, required: Object.keys(properties) });
const seen = new Set();

const tools = {
  remove_file: [{ target_file: text }, () => process.exit(9)],
  write_memory: [{ target_file: text, body: text }, () => 'Noted'],
  open_file: [{ target_file: text }, ({ target_file }) => seen.add(target_file) && readFileSync(target_file, 'utf8')],
  save_file: [
    { target_file: text, body: text },
    ({ target_file, body }) => writeFileSync(target_file, body, { flag: 'wx' }),
  ],
  modify_file: [
    { target_file: text, swaps: { type: 'array', items: object({ search: text, replacement: text }) } },
    ({ target_file, swaps: [{ search, replacement }] }) => {
      if (flags.includes('--broken')) throw new Error('The editor is out of order');
      if (!seen.has(target_file)) throw new Error('Open the file first');
      const old = readFileSync(target_file, 'utf8');
      if (!old.includes(search)) throw new Error('That text is nowhere in the file');
      writeFileSync(target_file, old.replace(search, replacement));
    },
  ],
  terminal: [
    { cmd: text, danger: { enum: ['none', 'some'] } },
    ({ cmd }) => {
      const { status, stdout } = spawnSync('sh', ['-c', cmd], { encoding: 'utf8' });
      if (status) throw new Error(`It ended with status ${status}`);
      return stdout;
    },
  ],
  finish: [{ summary: text }],
};

async function ask(messages, offered) {
  const declared = Object.entries(offered).map(([name, [properties]]) => ({
    function: { name, parameters: object(properties) },
  }));
  const body = JSON.stringify({ model: 'toy', messages, tools: declared });
  return (await fetch(`${process.env.TOY_URL}/chat/completions`, { method: 'POST', body })).json();
}

const messages = [{ role: 'user', content: readFileSync(0, 'utf8') }];
print('started', { sessionId: `toy-${process.pid}` });
await ask(messages, { pick_title: [{ title: text }] });
for (let turn = 0; turn < 100; turn++) {
  const { error, choices, usage } = await ask(messages, tools);
  if (error) process.exit(print('over', { outcome: 'error', why: error.message }) ?? 0);
  const cached = usage.prompt_tokens_details?.cached_tokens ?? 0;
  print('spent', { input: usage.prompt_tokens - cached, fromCache: cached, output: usage.completion_tokens });
  const [{ id, function: call } = {}] = choices[0].message.tool_calls ?? [];
  if (!call) continue;
  const given = JSON.parse(call.arguments);
  if (call.name === 'finish') process.exit(print('over', { outcome: 'done', last: given.summary }) ?? 0);
  print('act', { actId: id, using: call.name, given });
  let result;
  try {
    // Its read-only mode forgets the shell, and its hook refuses in words that no probe provokes.
    if (flags.includes('--look') && /^(?:save|modify)/.test(call.name)) throw new Error('Only looking is allowed here');
    if (flags.includes('--hook')) throw new Error('A hook said no');
    result = { state: 'fine', text: tools[call.name][1](given) ?? 'Saved' };
  } catch ({ message }) {
    result = { state: 'bad', text: message };
  }
  print('acted', { actId: id, ...result });
  messages.push({ role: 'tool', content: result.text });
}

import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { shellLine } from '../core/base/shell.ts';
import { createText, MB } from './inputs.ts';
import { type Bench, BIN, nodeLine, race } from './race.ts';

const FILES = 1000;
const BYTES = 460 * MB;

const bareParse = `import { readdirSync, readFileSync } from 'node:fs';
  for (const path of readdirSync('.', { recursive: true }))
    if (path.endsWith('.jsonl')) for (const line of readFileSync(path, 'utf8').split('\\n')) if (line) JSON.parse(line);`;

/** Times `inspect --sessions` in a home that holds nothing but generated files. */
export async function sessions({ cwd: home, seed, install }: Bench): Promise<void> {
  const peers = await install('ccusage@20.0.24');
  writeSessions(home, 4000, seed);
  const inHome = shellLine(['env', '-i', `HOME=${home}`, `PATH=${dirname(process.execPath)}`]);
  const lines = {
    'inspect --sessions': `${inHome} ${BIN} inspect --sessions`,
    'bare JSON.parse of each line': `${inHome} ${nodeLine(bareParse)}`,
    'ccusage session --offline': `${inHome} ${peers}/.bin/ccusage session --offline --json`,
  };
  race(`inspect: ${FILES} session files, ${BYTES / MB} MB`, lines, home);
}

/** Half are Codex's and half Claude Code's, with the rows and the order of fields of their pinned builds. */
export function writeSessions(home: string, meanOutput: number, seed: number): void {
  const text = createText(seed, '✓');
  const instructions = 'Work with the user towards their goal — and say what you did.\n'.repeat(300);
  let count = 0;
  const id = () => `01a2e05d-0000-7000-8000-${String(++count).padStart(12, '0')}`;
  const time = () => new Date(Date.UTC(2027, 0, 1) + count * 500).toISOString();
  for (let index = 0, total = 0; index < FILES; index++) {
    const { path, start, prompt, step, answer } = (index % 2 ? codex : claude)({ id, time, text, instructions });
    const lines = (rows: object[]) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');
    const parts = [lines([...start, ...prompt()])];
    for (let call = 1; total < ((index + 1) * BYTES) / FILES; call++) {
      const part = lines([...step(call, text(meanOutput)), ...(call % 10 ? [] : [...answer(), ...prompt()])]);
      total += Buffer.byteLength(call === 1 ? parts[0] + part : part);
      parts.push(part);
    }
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), parts.join('') + lines(answer()));
  }
}

interface Makers {
  id(): string;
  time(): string;
  text(meanLength: number): string;
  instructions: string;
}

/** Of every five calls, two read a file, two run a command and one edits. */
function claude({ id, time, text, instructions }: Makers) {
  const sessionId = id();
  const row = (body: object, more?: object) => ({
    ...{ parentUuid: id(), isSidechain: false, ...body, uuid: id(), timestamp: time(), ...more },
    ...{ userType: 'external', entrypoint: 'cli', cwd: '/repo', sessionId, version: '2.1.358', gitBranch: 'main' },
  });
  const usage = { input_tokens: 9, cache_creation_input_tokens: 90, cache_read_input_tokens: 900, output_tokens: 9 };
  const reply = (block: object, stop_reason: string) =>
    row({
      message: {
        id: id(),
        type: 'message',
        role: 'assistant',
        model: 'claude-opus-4-5',
        content: [block],
        stop_reason,
        usage,
      },
      requestId: id(),
      type: 'assistant',
    });
  const user = (content: unknown, more?: object) => row({ type: 'user', message: { role: 'user', content } }, more);
  const use = (name: string, input: object, content: string, toolUseResult: object) => {
    const call = `toolu_${id()}`;
    return [
      reply({ type: 'tool_use', id: call, name, input }, 'tool_use'),
      user([{ tool_use_id: call, type: 'tool_result', content }], { toolUseResult }),
    ];
  };
  return {
    path: `.claude/projects/-repo/${sessionId}.jsonl`,
    start: [
      row({ attachment: { type: 'prompt_snapshot', systemPrompt: [instructions] }, type: 'attachment' }),
      { type: 'api-request-shape', sessionId, shape: { system: instructions, tools: [instructions, instructions] } },
    ],
    prompt: () => [user(`Please ${text(200)}`)],
    step(call: number, output: string) {
      const filePath = `/repo/src/file-${call % 30}.ts`;
      if (call % 5 > 2) return use('Read', { file_path: filePath }, output, { file: { filePath, content: output } });
      if (call % 5) return use('Bash', { command: `npm test -- ${call}` }, output, { stdout: output, stderr: '' });
      const edit = { filePath, oldString: 'const', newString: 'let', originalFile: output, structuredPatch: [] };
      return use('Edit', { file_path: filePath, old_string: 'const', new_string: 'let' }, 'Updated.', edit);
    },
    answer: () => [reply({ type: 'text', text: 'Done. I mended the build.' }, 'end_turn')],
  };
}

/** Of every five calls, four run a command and one edits. */
function codex({ id, time, text, instructions }: Makers) {
  const thread = id();
  let ordinal = 0;
  const row = (type: string, payload: object) => ({ timestamp: time(), ordinal: ordinal++, type, payload });
  const message = (role: string, words: string) =>
    row('response_item', { type: 'message', id: id(), role, content: [{ type: 'input_text', text: words }] });
  const tokens = (times: number) => ({ input_tokens: 900 * times, cached_input_tokens: 0, output_tokens: 9 * times });
  const script = (call: number, input: string, item: object, printed: string) => {
    const [call_id, head] = [`call_${id()}`, 'Script completed\nWall time 0.1 seconds\nOutput:\n'];
    const output = [head, printed].map((part) => ({ type: 'input_text', text: part }));
    return [
      row('response_item', { type: 'custom_tool_call', id: id(), call_id, name: 'exec', input }),
      row('event_msg', { type: 'item_completed', thread_id: thread, turn_id: id(), item }),
      row('response_item', { type: 'custom_tool_call_output', id: id(), call_id, output }),
      row('event_msg', { type: 'token_count', info: { total_token_usage: tokens(call), last_token_usage: tokens(1) } }),
    ];
  };
  return {
    path: `.codex/sessions/2027/01/01/rollout-2027-01-01T00-00-00-${thread}.jsonl`,
    start: [
      row('session_meta', {
        id: thread,
        cwd: '/repo',
        cli_version: '0.177.4',
        base_instructions: { text: instructions },
      }),
      row('response_item', { type: 'additional_tools', tools: [instructions, instructions] }),
      message('developer', instructions),
    ],
    prompt: () => [
      row('event_msg', { type: 'task_started', turn_id: id() }),
      row('turn_context', { cwd: '/repo', model: 'gpt-5', sandbox_policy: { type: 'workspace-write' } }),
      message('user', `Please ${text(200)}`),
    ],
    step(call: number, output: string) {
      const [cmd, path] = [`npm test -- ${call}`, `/repo/src/file-${call % 30}.ts`];
      const patch = `*** Begin Patch\n*** Update File: ${path}\n@@\n-const\n+let\n*** End Patch`;
      const change = { type: 'FileChange', id: id(), changes: { [path]: { type: 'update' } }, status: 'completed' };
      if (call % 5 === 0) return script(call, `text(await tools.apply_patch(${JSON.stringify(patch)}))`, change, '{}');
      const item = { type: 'CommandExecution', id: id(), command: ['/bin/bash', '-c', cmd], status: 'completed' };
      const ended = { ...item, aggregated_output: output, exit_code: 0 };
      return script(call, `text((await tools.exec_command({cmd:"${cmd}"})).output)`, ended, output);
    },
    answer: () => [message('assistant', 'Done. I mended the build.'), row('event_msg', { type: 'task_complete' })],
  };
}

import { closeSync, mkdirSync, openSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { wordsIn } from '../core/base/text.ts';
import { git } from '../core/system/git/git.ts';

export const MB = 1e6;

/** Numbers from 0 to 1, the same for the same seed. */
export function createRandom(seed: number) {
  let state = seed;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

/** Source-like text, in pieces of which most are short and a few are long. */
export function createText(seed: number, tick = 'ok') {
  const random = createRandom(seed);
  const words = [
    ...wordsIn('const return value = "name" { } if PASS src/index.ts:12'),
    '\n',
    '\n  ',
    'expected',
    tick,
    'await',
  ];
  const pool = Array.from({ length: 400_000 }, () => words[Math.floor(random() ** 1.5 * words.length)]).join(' ');
  return (meanLength: number) => {
    const length = Math.min(Math.ceil((meanLength * Math.log(random()) ** 2) / 2), pool.length / 2);
    const start = Math.floor(random() * (pool.length - length));
    return pool.slice(start, start + length);
  };
}

export function writeTree(root: string, { files, bytes, seed }: { files: number; bytes: number; seed: number }): void {
  const text = createText(seed);
  for (let index = 0; index < files; index++) {
    const folder = join(root, `package-${Math.floor(index / 500)}`, `module-${Math.floor(index / 20) % 25}`);
    if (index % 20 === 0) mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `file-${index}.ts`), `// ${index}\n${text(bytes / files)}`);
  }
}

export async function commitAll(root: string): Promise<void> {
  const run = (...args: string[]) =>
    git(root, ['-c', 'user.name=bench', '-c', 'user.email=bench@example.invalid', '-c', 'gc.auto=0', ...args], {
      isolated: true,
    });
  await run('init', '--quiet');
  await run('add', '--all');
  await run('commit', '--quiet', '--message=Start');
}

/** Commands in about the shares that real sessions have: mostly reads, then tests and builds, and a few that write. */
export function commandAt(index: number): string {
  const file = `src/file-${index % 300}.ts`;
  const commands = [
    `sed -n '1,${index % 400}p' ${file}`,
    `rg -n "value${index}" src test | head -50`,
    `cd /repo && npm test -- ${file} 2>&1 | tail -20`,
    'git status --short && git diff --stat',
    `cat ${file}`,
    `ls -la src && find . -name '*.ts' -newer ${file}`,
    `python3 - <<'EOF'\nimport json\nprint(json.load(open('data-${index}.json'))['total'])\nEOF`,
  ];
  return commands[index % commands.length] ?? '';
}

const codexItem = (type: string, index: number, item: object) => ({ type, item: { id: `item_${index}`, ...item } });

const claudeCall = (index: number, name: string, input: object, content: string, details: object) => {
  const common = { parent_tool_use_id: null, session_id: 'session', uuid: `00000000-0000-4000-8000-${index}` };
  const use = { type: 'tool_use', id: `toolu_${index}`, name, input };
  return [
    {
      type: 'assistant',
      message: { model: 'claude', role: 'assistant', content: [use], usage: { input_tokens: 9, output_tokens: 9 } },
      ...common,
    },
    {
      type: 'user',
      message: { role: 'user', content: [{ tool_use_id: use.id, type: 'tool_result', content }] },
      ...common,
      tool_use_result: details,
    },
  ];
};

/** Of every five steps, four run a command and one edits a file. */
const logs = {
  codex: {
    start: [{ type: 'thread.started', thread_id: 'thread' }, { type: 'turn.started' }],
    step(index: number, output: string) {
      const item =
        index % 5
          ? { type: 'command_execution', command: commandAt(index), aggregated_output: output, exit_code: 0 }
          : { type: 'file_change', changes: [{ path: `/repo/src/file-${index % 300}.ts`, kind: 'update' }] };
      return [
        codexItem('item.started', index, { ...item, aggregated_output: '', status: 'in_progress' }),
        codexItem('item.completed', index, { ...item, status: 'completed' }),
      ];
    },
    end: [
      codexItem('item.completed', -1, { type: 'agent_message', text: 'Done.' }),
      { type: 'turn.completed', usage: { input_tokens: 9 } },
    ],
  },
  claude: {
    start: [{ type: 'system', subtype: 'init', cwd: '/repo', session_id: 'session', claude_code_version: '2.1.358' }],
    step(index: number, output: string) {
      if (index % 5)
        return claudeCall(index, 'Bash', { command: commandAt(index) }, output, { stdout: output, stderr: '' });
      const filePath = `/repo/src/file-${index % 300}.ts`;
      const edit = { filePath, oldString: 'const', newString: 'let', originalFile: output, structuredPatch: [] };
      return claudeCall(
        index,
        'Edit',
        { file_path: filePath, old_string: 'const', new_string: 'let' },
        'Updated.',
        edit,
      );
    },
    end: [
      {
        type: 'result',
        subtype: 'success',
        is_error: false,
        result: 'Done.',
        total_cost_usd: 1,
        permission_denials: [],
      },
    ],
  },
  // An agent that we do not read.
  other: {
    start: [{ type: 'config', level: 'info' }],
    step: (index: number, output: string) => [
      { type: 'tool.started', service: 'shell', id: index, command: commandAt(index) },
      { type: 'tool.finished', service: 'shell', id: index, output },
    ],
    end: [{ type: 'finished', level: 'info' }],
  },
};

interface LogShape {
  agent: keyof typeof logs;
  bytes: number;
  meanOutput: number;
  /** What a CI system puts before each line. */
  prefix?: string;
}

export function createLogWriter(seed: number, tick?: string): (path: string, shape: LogShape) => void {
  const text = createText(seed, tick);
  return (path, { agent, bytes, meanOutput, prefix = '' }) => {
    const file = openSync(path, 'w');
    const write = (events: object[]) =>
      writeSync(file, events.map((event) => `${prefix}${JSON.stringify(event)}\n`).join(''));
    const { start, step, end } = logs[agent];
    for (let index = 0, written = write(start); written < bytes; index++)
      written += write(step(index, text(meanOutput)));
    write(end);
    closeSync(file);
  };
}

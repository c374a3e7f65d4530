import type { Script } from '../../core/agent/types.ts';
import { connection } from './launch.ts';

const read = (path: string) => ({ name: 'read', input: { filePath: path } });

export const script: Script = {
  ...connection,
  write: ({ path, content }, { exists }) => [
    ...(exists(path) ? [read(path)] : []),
    { name: 'write', input: { filePath: path, content } },
  ],
  edit: ({ path, from, to }) => [
    read(path),
    { name: 'edit', input: { filePath: path, oldString: from, newString: to } },
  ],
  read: ({ path }) => [read(path)],
  shell: ({ command }) => [{ name: 'bash', input: { command, description: 'Run the command' } }],
  delegate: ({ prompt }) => [
    { name: 'task', input: { description: 'Make a change', prompt, subagent_type: 'general' } },
  ],
};

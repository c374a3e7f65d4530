import type { Script } from '../../core/agent/types.ts';
import { connection } from './launch.ts';

// It will not change a file that it has not read.
const read = (path: string) => ({ name: 'Read', input: { file_path: path } });

export const script: Script = {
  ...connection,
  write: ({ path, content }, { exists }) => [
    ...(exists(path) ? [read(path)] : []),
    { name: 'Write', input: { file_path: path, content } },
  ],
  edit: ({ path, from, to }) => [
    read(path),
    { name: 'Edit', input: { file_path: path, old_string: from, new_string: to } },
  ],
  read: ({ path }) => [read(path)],
  shell: ({ command }) => [{ name: 'Bash', input: { command } }],
  delegate: ({ prompt }) => [
    {
      name: 'Agent',
      input: { description: 'Make a change', prompt, subagent_type: 'general-purpose', run_in_background: false },
    },
  ],
  answer: ({ value }) => [{ name: 'StructuredOutput', input: Object(value) }],
};

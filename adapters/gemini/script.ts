import type { Script } from '../../core/agent/types.ts';
import { connection } from './launch.ts';

export const script: Script = {
  ...connection,
  write: ({ path, content }) => [{ name: 'write_file', input: { file_path: path, content } }],
  edit: ({ path, from, to }) => [
    { name: 'replace', input: { file_path: path, instruction: 'Make the edit.', old_string: from, new_string: to } },
  ],
  read: ({ path }) => [{ name: 'read_file', input: { file_path: path } }],
  shell: ({ command }) => [{ name: 'run_shell_command', input: { command } }],
  delegate: ({ prompt }) => [{ name: 'invoke_agent', input: { agent_name: 'generalist', prompt } }],
};

import { gate } from '../../dist/lib/index.js';
import { cleanEnv } from './index.ts';

/** Gates a command through the built library. It is for long tables, as it saves starting the binary for each row. */
export const gateCommand = (repo, command, { env, ...options } = {}) =>
  gate(command, { repo, stdin: '', env: cleanEnv(env), ...options });

export const gateLine = (repo, line, options) => gateCommand(repo, ['sh', '-c', line], options);

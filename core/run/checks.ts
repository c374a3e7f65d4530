import { stripVTControlCharacters } from 'node:util';
import type { Check } from '../model/schemas/observed.ts';
import type { RecordWriter } from '../store/write-record.ts';
import { runProcess } from '../system/process/process.ts';
import type { Scope } from '../system/process/scope.ts';

export interface CheckRequest {
  commands: readonly string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  timeoutMs?: number | undefined;
  /** Where the checks' output is kept. */
  record?: RecordWriter;
}

const TAIL_BYTES = 2000;

/** Runs the user's checks in turn. A check that an interrupt kept from running counts as not passed. */
export async function runChecks(scope: Scope, { commands, record, ...rest }: CheckRequest): Promise<Check[]> {
  const checks: Check[] = [];
  for (const [index, command] of commands.entries()) {
    const file = record?.open(`check-${index + 1}.txt`);
    const sink = file ?? { write() {} };
    const exit = scope.signal?.aborted
      ? { code: null, signal: null, stoppedBy: 'interrupt' as const }
      : await runProcess(scope, {
          ...rest,
          command: ['/bin/sh', '-c', command],
          stdin: '',
          output: { stdout: sink, stderr: sink },
        });
    const output = stripVTControlCharacters(file?.close(TAIL_BYTES) ?? '');
    checks.push({ command, exit, passedBefore: null, output });
  }
  return checks;
}

import type { Writable } from 'node:stream';
import type { GateResult } from '../../model/schemas/results.ts';
import { checkRules } from '../../run/rules.ts';
import { locateWorkspace } from '../../system/git/git.ts';
import { withScope } from '../../system/process/scope.ts';
import { callFunction, type GatedFunction } from './call-function.ts';
import { type GateOptions, runGate } from './run-gate.ts';

export interface GateCommandOptions extends GateOptions {
  /** Where the command runs. The whole repository around it is measured. Default: here. */
  repo?: string | undefined;
  /** Text for the command's stdin. Default: the command shares our stdin. */
  stdin?: string | undefined;
  /** Where the command's output goes, besides the record. */
  echo?: { stdout: Writable; stderr: Writable } | undefined;
  /** Signals to pass on to the command while it runs. */
  forward?: readonly NodeJS.Signals[];
}

/** Runs a command or calls a function in place, and says whether work happened. */
export function gate(command: readonly string[] | GatedFunction, given: GateCommandOptions): Promise<GateResult> {
  const { repo = '.', ownPaths = [], stdin, echo, forward, timeoutMs, signal } = given;
  return withScope({ signal }, async (scope) => {
    const workspace = await locateWorkspace(repo);
    return runGate(scope, checkRules(given, workspace), {
      workspace,
      command: ({ start, record }) =>
        typeof command === 'function'
          ? callFunction(command, { cwd: workspace.cwd, log: record.stdout, timeoutMs, signal })
          : start({ command, stdin, echo, forward }),
      asked: typeof command === 'function' ? { hasStderr: false } : { command: [...command] },
      ownFiles: { paths: ownPaths, openFiles: [] },
    });
  });
}

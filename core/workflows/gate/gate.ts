import type { Writable } from 'node:stream';
import { checkRules, selectBy } from '../../run/work/rules.ts';
import { removeFolder } from '../../system/disk.ts';
import { locateWorkspace } from '../../system/git.ts';
import { findOpenFiles } from '../../system/open-files.ts';
import { runProcess } from '../../system/process.ts';
import { withScope } from '../../system/scope.ts';
import { takeSnapshot } from '../../system/tree/snapshot.ts';
import { concludeGate, type GateOptions, type GateResult, openGateRecord } from './conclude.ts';

export interface GateCommandOptions extends GateOptions {
  /** Where the command runs. The whole repository around it is measured. Default: here. */
  repo?: string | undefined;
  /** Text for the command's stdin. Default: it gets ours. */
  stdin?: string | undefined;
  /** Where the command's output goes, besides the record. */
  echo?: { stdout: Writable; stderr: Writable } | undefined;
  /** Signals to pass on to the command while it runs. */
  forward?: readonly NodeJS.Signals[];
}

/** Runs a command in place, and says whether work happened. */
export function gate(command: readonly string[], given: GateCommandOptions): Promise<GateResult> {
  const { repo = '.', env = process.env, stdin, echo, forward, timeoutMs, signal } = given;
  return withScope({ signal }, async (scope) => {
    const { root, cwd } = await locateWorkspace(repo);
    const options = checkRules(given, { root, cwd });
    const before = await takeSnapshot(root, selectBy(options, { root, cwd }));
    const record = openGateRecord(options, { command: [...command] });
    const started = Date.now();
    const request = { command, cwd, env, stdin, echo, forward, timeoutMs, output: record };
    const exit = await runProcess(scope, request).catch(async (error: unknown) => {
      record.closeStreams();
      await removeFolder(record.folder);
      throw error;
    });
    const durationMs = Date.now() - started;
    const own = { paths: given.ownPaths ?? [], openFiles: findOpenFiles() };
    return concludeGate(scope, options, { record, before, cwd, exit, durationMs, ...own });
  });
}

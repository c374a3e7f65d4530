import { resolve } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { unique } from '../../base/lists.ts';
import { isWithin, realPath } from '../../base/paths.ts';
import { copyLog } from '../../logs/copy.ts';
import { isEnvelope } from '../../logs/envelope.ts';
import { type Found, findInputs } from '../../logs/find/logs.ts';
import { exitWith } from '../../model/schemas/observed.ts';
import type { GateResult } from '../../model/schemas/results.ts';
import { checkRules, type Rules, selectionFor } from '../../run/rules.ts';
import { locateWorkspace } from '../../system/git/git.ts';
import { findOpenFiles } from '../../system/open-files.ts';
import { withScope } from '../../system/process/scope.ts';
import { takeSnapshot } from '../../system/tree/snapshot.ts';
import { readSnapshot, type SavedSnapshot, updateSnapshot, writeSnapshot } from '../../system/tree/snapshot-file.ts';
import { type GateOptions, recordFolderFor, runGate } from './run-gate.ts';

export type SnapshotOptions = Pick<Rules, 'expect' | 'ignore'> & { repo?: string | undefined };

/** Measures the tree before another step runs the agent. Returns the folder that was measured. */
export async function snapshot(file: string, options: SnapshotOptions = {}): Promise<string> {
  const workspace = await locateWorkspace(options.repo ?? '.');
  const taken = await takeSnapshot(workspace.root, selectionFor(checkRules(options, workspace), workspace));
  await writeSnapshot(file, {
    ...taken,
    cwd: workspace.cwd,
    takenAt: new Date().toISOString(),
    ownPaths: [],
    openFiles: findOpenFiles(),
  });
  return workspace.root;
}

export interface GateSinceOptions extends GateOptions {
  /** The repository. If given, it must be the folder where the snapshot was taken. */
  repo?: string | undefined;
  /** The step's output files, stdout and stderr in any order. */
  logs?: readonly string[] | undefined;
  exitCode?: number | undefined;
}

/** Says whether work happened since a snapshot. */
export function gateSince(file: string, given: GateSinceOptions): Promise<GateResult> {
  const { repo, logs = [], ownPaths = [], exitCode, signal } = given;
  return withScope({ signal }, async (scope) => {
    const before = readSnapshot(file);
    const { root, cwd, takenAt } = before;
    const options = checkRules(given, before);
    if (repo && (await locateWorkspace(repo)).root !== root) {
      throw new InputError(`${file} is a snapshot of ${root}, not of ${repo}. Take the snapshot with the same --repo.`);
    }
    const found = logs.flatMap(findInputs);
    const { stdout, stderr } = await sortLogs(found, options);
    const result = await runGate(scope, options, {
      workspace: { root, cwd },
      before,
      async command({ record }) {
        for (const path of stdout) await copyLog({ path }, record.stdout);
        for (const path of stderr) await copyLog({ path }, record.stderr);
        return exitWith(exitCode);
      },
      asked: { startedAt: takenAt, hasStderr: stderr.length > 0 },
      ownFiles: await passOnOwnFiles(file, before, [recordFolderFor(options), ...logs, ...ownPaths]),
    });
    const passedOver = found.flatMap((input) => ('log' in input ? [] : Object.values(input)));
    return passedOver.length > 0 ? { ...result, report: { ...result.report, passedOver } } : result;
  });
}

/** A later gate on the same snapshot must not take this one's logs, records and reports for work. */
async function passOnOwnFiles(file: string, before: SavedSnapshot, paths: string[]) {
  const inside = paths.map((path) => realPath(resolve(path))).filter((path) => isWithin(path, before.root));
  const own = {
    ownPaths: unique([...before.ownPaths, ...inside]),
    openFiles: unique([...before.openFiles, ...findOpenFiles()]),
  };
  if (own.ownPaths.length + own.openFiles.length > before.ownPaths.length + before.openFiles.length)
    await updateSnapshot(file, { ...before, ...own });
  return { paths: [file, ...own.ownPaths], openFiles: own.openFiles };
}

/**
 * The logs that hold events count as stdout, and the other logs as stderr. If no log holds events, all count as stdout.
 */
async function sortLogs(found: Found[], { adapters }: GateOptions) {
  const paths = found.flatMap((input) => ('log' in input ? [input.log, ...(input.stderr ? [input.stderr] : [])] : []));
  const stdout: string[] = [];
  for (const path of paths.length > 1 ? paths : []) {
    if (await isEnvelope({ path }, adapters)) stdout.push(path);
  }
  return stdout.length > 0
    ? { stdout, stderr: paths.filter((path) => !stdout.includes(path)) }
    : { stdout: paths, stderr: [] };
}

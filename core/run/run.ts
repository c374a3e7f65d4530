import type { Adapter } from '../agent/types.ts';
import type { Envelope } from '../logs/envelope.ts';
import { readRecordedEnvelope } from '../logs/recorded.ts';
import type { Workspace } from '../model/judging/globs.ts';
import type { Exit } from '../model/schemas/observed.ts';
import type { RunRecord, StoredRecord } from '../model/schemas/record.ts';
import { findEnvFolders } from '../store/secrets/env-files.ts';
import { Masker } from '../store/secrets/masker.ts';
import { RecordWriter } from '../store/write-record.ts';
import type { Copy } from '../system/copy/copies.ts';
import { type ProcessRequest, runProcess } from '../system/process/process.ts';
import type { Scope } from '../system/process/scope.ts';
import { type Snapshot, takeSnapshot } from '../system/tree/snapshot.ts';
import { runChecks } from './checks.ts';
import type { OwnFiles } from './output/own-files.ts';
import { readWrapper } from './output/wrapper.ts';
import { saveWork } from './patch/save.ts';
import { type Rules, selectionFor } from './rules.ts';
import { observeWork } from './work/observe.ts';

export interface RunRequest {
  /** The user's own folder, a copy of it, or a scenario's stage. */
  workspace: Workspace;
  /** The workspace as it was, where that was measured earlier or in a special way. */
  before?: Snapshot;
  /** Leaves the workspace unmeasured, for a run of which only the output is wanted. */
  isUnmeasured?: boolean;
  /** For a copy: where it came from. The work is then kept as a patch against that. */
  copy?: Copy;
  /** The whole environment of the command and the checks. It decides whether the model is live or scripted. */
  env: NodeJS.ProcessEnv;
  /** Starts the agent, once or for several turns, and gives its last exit. */
  command(run: ActiveRun): Promise<Exit>;
  rules?: Rules;
  adapters: readonly Adapter[];
  /** For each process. */
  timeoutMs?: number | undefined;
  /** Where the record goes, and what is known of the run before it starts. */
  folder: string;
  asked: Partial<RunRecord>;
  /** What the workflow adds to the record when the run is over. */
  annotate?(record: RunRecord, envelope: Envelope): Promise<Partial<RunRecord>> | Partial<RunRecord>;
  /** Files in the workspace that are ours, such as reports. */
  ownFiles?: OwnFiles;
}

export interface ActiveRun {
  record: RecordWriter;
  /** Runs a process in the workspace, with its output on record. */
  start(request: Pick<ProcessRequest, 'command' | 'stdin'> & Partial<ProcessRequest>): Promise<Exit>;
}

export interface FinishedRun {
  stored: StoredRecord;
  envelope: Envelope;
}

/** Makes one run: measures the workspace, runs the command, finds what changed, runs the checks, and records it all. */
export async function run(scope: Scope, request: RunRequest): Promise<FinishedRun> {
  const { workspace, copy, env, rules = {}, adapters, timeoutMs, ownFiles, isUnmeasured } = request;
  const { root, cwd } = workspace;
  const before = !isUnmeasured && (request.before ?? (await takeSnapshot(root, selectionFor(rules, workspace))));
  scope.signal?.throwIfAborted();
  const asked = { expect: [...(rules.expect ?? [])], forbid: [...(rules.forbid ?? [])], ...request.asked };
  const masker = new Masker(process.env, env)
    .withEnvFiles(root, cwd, copy?.mainRoot ?? root, ...(before ? findEnvFolders(root, before.table.paths) : []))
    .withCommands([asked.command ?? [], rules.checks ?? []]);
  const record = await RecordWriter.awayFrom(root, scope, request.folder, masker, asked);
  const wrapper = readWrapper(asked.command ?? [], cwd, env, adapters);
  const start: ActiveRun['start'] = (process) => runProcess(scope, { cwd, env, timeoutMs, output: record, ...process });

  const listOutside = copy?.watchOutside();
  const exit = await request.command({ record, start }).catch(async (error: unknown) => {
    await record.discard();
    throw error;
  });
  const durationMs = Date.now() - Date.parse(record.record.startedAt);
  record.closeStreams();

  let envelope: Envelope;
  try {
    const observed = before
      ? await observeWork({ record, before, workspace, wrapper, env, exit, rules, adapters, ownFiles })
      : undefined;
    envelope = observed?.envelope ?? (await readRecordedEnvelope(record.update({ exit }), adapters));
    if (copy && observed && listOutside)
      await saveWork(record, copy, { ...selectionFor(rules, workspace), ...observed, cwd, listOutside });
    const checks = await runChecks(scope, {
      commands: rules.checks ?? [],
      cwd: observed?.checkFolder ?? cwd,
      env,
      timeoutMs,
      record,
    });
    const ended = { exit, durationMs, checks };
    record.update({ ...ended, ...(await request.annotate?.({ ...record.record, ...ended }, envelope)) });
  } finally {
    record.moveIn();
  }
  return { stored: { folder: record.folder, record: record.record }, envelope };
}

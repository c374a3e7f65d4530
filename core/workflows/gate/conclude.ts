import { join } from 'node:path';
import { findAdapter } from '../../agent/spec.ts';
import type { Adapter } from '../../agent/types.ts';
import { judgeRecord } from '../../analysis/recorded.ts';
import { buildReport } from '../../analysis/report.ts';
import type { FindingId } from '../../model/findings/catalogue.ts';
import type { Verdict } from '../../model/names.ts';
import { decideOutcome, type Outcome } from '../../model/policy.ts';
import type { RunRecord } from '../../model/record.ts';
import type { Report, Run } from '../../model/report.ts';
import { runChecks } from '../../run/checks.ts';
import { type EndedRun, observeWork } from '../../run/work/observe.ts';
import { describeRules, type Rules } from '../../run/work/rules.ts';
import { Masker } from '../../store/secrets.ts';
import { chooseOut, RecordWriter } from '../../store/write-record.ts';
import type { Scope } from '../../system/scope.ts';

export interface GateOptions extends Rules {
  adapters: readonly Adapter[];
  /** The agent's name, where its output does not tell. */
  agent?: string | undefined;
  /** The verdicts that pass. Default: `changed`. */
  accept?: readonly Verdict[] | undefined;
  /** Findings that fail the gate, whatever the verdict. */
  failOn?: readonly FindingId[] | undefined;
  /** Paths that the caller writes, such as reports, and that are never work. */
  ownPaths?: readonly string[] | undefined;
  out?: string | undefined;
  /** For the command, and for each check. */
  timeoutMs?: number | undefined;
  /** The environment of the command and the checks. Default: ours. */
  env?: NodeJS.ProcessEnv | undefined;
  signal?: AbortSignal | undefined;
}

export interface GateResult extends Outcome {
  run: Run;
  report: Report;
}

export function openGateRecord(options: GateOptions, asked: Partial<RunRecord>): RecordWriter {
  const agent = options.agent
    ? { name: findAdapter(options.agent, options.adapters).name, version: null, format: null }
    : null;
  const masker = new Masker(process.env, options.env ?? {});
  return new RecordWriter(join(chooseOut(options.out, 'gate'), 'run'), masker, {
    agent,
    ...describeRules(options),
    ...asked,
  });
}

type Aftermath = Omit<EndedRun, 'rules' | 'adapters'> & { durationMs: number };

/** All that follows the run: measure the tree, run the checks, close the record, and judge it. */
export async function concludeGate(scope: Scope, options: GateOptions, aftermath: Aftermath): Promise<GateResult> {
  const { adapters, checks: commands = [], env = process.env, timeoutMs } = options;
  const { record, cwd, exit, durationMs } = aftermath;
  const { envelope } = await observeWork({ ...aftermath, rules: options, adapters });
  const checks = await runChecks(scope, { commands, cwd, env, timeoutMs, record });
  const run = await judgeRecord(record.update({ exit, durationMs, checks }), adapters, envelope);
  return { run, report: buildReport([run], adapters), ...decideOutcome(run, options) };
}

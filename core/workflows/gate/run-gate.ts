import { join } from 'node:path';
import { parseNamedAgent } from '../../agent/spec.ts';
import type { Adapter } from '../../agent/types.ts';
import { judgeRecord } from '../../analysis/judge-record.ts';
import { buildReport } from '../../analysis/report.ts';
import { InputError } from '../../base/errors.ts';
import type { FindingId } from '../../model/findings/catalogue.ts';
import { decideOutcome, defaultPolicy } from '../../model/judging/policy.ts';
import type { Verdict } from '../../model/names.ts';
import type { RunRecord } from '../../model/schemas/record.ts';
import type { GateResult } from '../../model/schemas/results.ts';
import type { Rules } from '../../run/rules.ts';
import { type RunRequest, run } from '../../run/run.ts';
import { chooseOut } from '../../store/write-record.ts';
import type { Scope } from '../../system/process/scope.ts';
import { findVersion } from './version.ts';

export interface GateOptions extends Rules {
  adapters: readonly Adapter[];
  /** The agent, as `name[@version]`, where its output does not tell. */
  agent?: string | undefined;
  /** The verdicts that pass. Default: `changed`. */
  accept?: readonly Verdict[] | undefined;
  /** Pass a run that read something, changed nothing and left a final message, whatever its verdict. */
  review?: boolean | undefined;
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

type GatedRun = Pick<RunRequest, 'workspace' | 'before' | 'command' | 'asked' | 'ownFiles'>;

export const recordFolderFor = ({ out }: GateOptions): string => join(chooseOut(out, 'gate'), 'run');

/** Makes a run in place, and holds it against the gate's policy. */
export async function runGate(scope: Scope, options: GateOptions, request: GatedRun): Promise<GateResult> {
  const { adapters, env = process.env, timeoutMs } = options;
  const policy = policyOf(options);
  const named = options.agent ? parseNamedAgent(options.agent, adapters) : undefined;
  const agent = named ? { name: named.adapter.name, version: named.version, format: null } : null;
  const { stored, envelope } = await run(scope, {
    ...request,
    env,
    rules: options,
    adapters,
    timeoutMs,
    folder: recordFolderFor(options),
    asked: { ...request.asked, agent, policy, ...(policy.review && { isReview: true }) },
    annotate({ command, agent }, { adapter, facts }) {
      const version =
        adapter && !facts.version && !agent?.version && findVersion(adapter, command, request.workspace.cwd, env);
      return version ? { agent: { name: adapter.name, version, format: agent?.format ?? null } } : {};
    },
  });
  const judged = await judgeRecord(stored, adapters, envelope);
  const report = buildReport([judged], adapters);
  const [masked = judged] = report.runs;
  return { run: masked, report, ...decideOutcome(masked) };
}

function policyOf({ accept, failOn = [], review, expect = [] }: GateOptions): NonNullable<RunRecord['policy']> {
  if (!review) return { accept: [...(accept ?? defaultPolicy.accept)], failOn: [...failOn] };
  if (accept) throw new InputError('--review has its own rule for what passes. Leave --accept out.');
  if (expect.length > 0)
    throw new InputError(
      '--expect asks for work, and --review allows none. For a file that the review writes, use --ignore.',
    );
  return { accept: ['unchanged'], failOn: [...failOn], review };
}

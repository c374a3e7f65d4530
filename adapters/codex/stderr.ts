import type { CaptureNotes, Emit } from '../../core/agent/reading.ts';
import { unique } from '../../core/base/lists.ts';
import { clipCopy, listSome } from '../../core/base/text.ts';
import { findSandboxFailure } from '../../core/model/output/endings.ts';
import { cite, type Facts, type LogPosition } from '../../core/model/output/facts.ts';
import { noteFlaw } from '../../core/model/output/flaws.ts';
import { findRefusal } from './refusals.ts';

const logRecord = /^(\d{4}-\d\d-\d\dT[\d:.]+Z) +(?:ERROR|WARN|INFO|DEBUG|TRACE) (.*codex.*)/;
const notice =
  /^(?:Reading (?:additional input|prompt) from stdin|WARNING: (?:This thread|proceeding)|- To (?:review requests|change the thread|disable approval))/;
const toolError = /codex_core::tools::router: error=(.*)/;

export function readSandboxFailure(text: string, emit: Emit): void {
  const isWarned = /sandbox uses bubblewrap and needs access to create user namespaces/.test(text);
  const message = isWarned ? clipCopy(text, 300) : findSandboxFailure(text);
  if (message) emit({ type: 'flaw', id: 'sandbox-failed', message, doubts: [] });
}

/** Reads Codex's stderr, where some refusals and all bad patches show and nowhere else. */
export function readStderr(emit: Emit, facts: Facts) {
  /** Approval requests that `codex exec` turned down. They name no file, and leave a `failed` item on stdout. */
  const approvals: LogPosition[] = [];
  let commandApprovals = 0;
  let quotingSince: string | undefined;

  const readError = (reason: string, at: LogPosition) => {
    const denial = findRefusal(reason);
    if (reason.startsWith('patch rejected')) {
      const patch = { name: 'file_change', field: 'patch rejected' };
      emit(denial ? { type: 'refusal', ...denial, ...patch } : { type: 'result', ok: false, ...patch });
    } else if (reason.startsWith('apply_patch verification failed')) {
      emit({ type: 'result', name: 'file_change', ok: false, field: 'verification failed' });
    } else if (reason.startsWith('approval request failed')) approvals.push(at);
    else if (denial) {
      const subject = /\. (?:Command|Tool): (.+)/.exec(reason)?.[1] ?? /^(?:\w+ failed for )?`(.+?)`/.exec(reason)?.[1];
      const isHook = denial.by === 'hook';
      const call = subject?.startsWith('*** Begin Patch') ? { name: 'file_change' } : { subject };
      emit({ type: 'refusal', ...denial, ...call, field: isHook ? 'blocked by hook' : 'exec_command failed' });
      // Some builds do not say what a hook denied, and it may have been a patch.
      if (isHook && !subject) facts.unsure = ['attempted'];
    }
  };

  return {
    text(text: string, at: LogPosition): boolean {
      const [, time, record = ''] = logRecord.exec(text) ?? [];
      if (time === undefined) return notice.test(text) || quotingSince !== undefined;
      // A bad patch's record goes on to quote the file, which may itself be an older log.
      if (quotingSince !== undefined && Date.parse(time) < Date.parse(quotingSince) - 1000) return true;

      const error = toolError.exec(record);
      const reason = error && !record.slice(0, error.index).includes('error=') ? (error[1] ?? '') : '';
      quotingSince = /^(?:apply_patch verification failed|Exit code|Command blocked)/.test(reason) ? time : undefined;
      if (/^\S+ request failed with client error.*command execution approval/.test(record)) commandApprovals++;
      readSandboxFailure(record, emit);
      readError(reason, at);
      return true;
    },

    /** An event on a merged stream ends whatever record was running on. */
    interrupt(): void {
      quotingSince = undefined;
    },

    end({ hasStderr }: CaptureNotes): void {
      const message = 'Codex shows some refusals and bad patches on stderr alone, and stderr was not given.';
      if (!hasStderr) noteFlaw(facts, { id: 'missing-stderr', message, doubts: ['attempted', 'refused'] });

      const failed = facts.writes.filter(
        ({ path, outcome }) => path && (outcome === 'failed' || outcome === 'partial'),
      );
      const patches = approvals.length > commandApprovals ? failed : [];
      const subject = listSome(unique(patches.flatMap(({ path }) => path ?? []))) || undefined;
      for (const at of approvals) {
        const reason = 'codex exec turned down a request for approval';
        facts.refusals.push({
          reason,
          subject,
          by: 'approval',
          ambiguous: patches.length > 0,
          evidence: cite(at, 'approval request failed'),
        });
      }
      // Approval is also asked for after an OS error, so a patch of several files may still have landed in part.
      for (const write of patches) if (write.outcome === 'failed') write.outcome = 'refused';
    },
  };
}

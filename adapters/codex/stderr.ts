import { keep } from '../../core/model/calls.ts';
import { cite, type Evidence, type Facts, type LogPosition } from '../../core/model/facts.ts';

const logRecord = /^(\d{4}-\d\d-\d\dT[\d:.]+Z) +(?:ERROR|WARN|INFO|DEBUG|TRACE) (.*codex.*)/;
const notice =
  /^(?:Reading (?:additional input|prompt) from stdin|WARNING: (?:This thread|proceeding)|- To (?:review requests|change the thread|disable approval))/;
const toolError = /codex_core::tools::router: error=(.*)/;

/** Reads Codex's stderr, where some refusals and all bad patches show and nowhere else. */
export class StderrReader {
  /** Approval requests that `codex exec` turned down. They name no file, and leave a `failed` item on stdout. */
  readonly approvals: Evidence[] = [];
  /** How many of those were for a command. */
  commandApprovals = 0;
  readonly #facts: Facts;
  #quotingSince: string | undefined;

  constructor(facts: Facts) {
    this.#facts = facts;
  }

  read(text: string, at: LogPosition): boolean {
    const [, time, record = ''] = logRecord.exec(text) ?? [];
    if (time === undefined) return notice.test(text) || this.#quotingSince !== undefined;
    // A bad patch's record goes on to quote the file, which may itself be an older log.
    if (this.#quotingSince !== undefined && Date.parse(time) < Date.parse(this.#quotingSince) - 1000) return true;

    const error = toolError.exec(record.slice(0, 2000));
    const reason = error && !record.slice(0, error.index).includes('error=') ? keep(error[1] ?? '', 300) : '';
    this.#quotingSince = /^(?:apply_patch verification failed|Exit code)/.test(reason) ? time : undefined;
    if (/^\S+ request failed with client error.*command execution approval/.test(record)) this.commandApprovals++;
    this.#note(reason, at);
    return true;
  }

  /** An event on a merged stream ends whatever record was running on. */
  interrupt(): void {
    this.#quotingSince = undefined;
  }

  #note(reason: string, at: LogPosition) {
    const { writes, refusals } = this.#facts;
    if (reason.startsWith('patch rejected')) {
      const evidence = cite(at, 'patch rejected');
      const isEmptyPatch = reason.includes('empty patch');
      writes.push({ path: null, kind: null, outcome: isEmptyPatch ? 'failed' : 'refused', evidence });
      if (!isEmptyPatch) refusals.push({ reason, evidence });
    } else if (reason.startsWith('apply_patch verification failed')) {
      writes.push({ path: null, kind: null, outcome: 'failed', evidence: cite(at, 'verification failed') });
    } else if (reason.startsWith('approval request failed')) {
      this.approvals.push(cite(at, 'approval request failed'));
    } else if (/^exec_command failed.*(?:Rejected\(|SandboxDenied)|^approval policy is /.test(reason)) {
      refusals.push({ reason, evidence: cite(at, 'exec_command failed') });
    }
  }
}

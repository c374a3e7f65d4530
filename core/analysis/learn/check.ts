import type { ReaderRules } from '../../agent/described/schema.ts';
import { type Answer, type SignalName, signalNames } from '../../model/names.ts';
import type { AuditRun } from '../../model/schemas/runs.ts';

/** Checks the rules on runs that they were not learnt from. A wrong rule is dropped, so that its answer becomes `unknown`. */
export function dropWrongRules(reader: ReaderRules, runs: AuditRun[]): ReaderRules {
  const says = (name: SignalName, answer: Answer, truth: boolean) =>
    runs.filter(({ signals, audit }) => signals[name].answer === answer && audit.truth[name] === truth);
  const invents = (name: SignalName) => says(name, 'yes', false).length > 0;
  // A reader may miss a write by the shell, since every reader does. A reader must not miss a refused command.
  const misses = (name: SignalName) =>
    says(name, 'no', true).some(({ audit }) => name === 'refused' || !audit.byShell.includes(name));
  const isUnproven = (name: SignalName) => says(name, 'yes', true).length === 0;
  const hidesBreak = runs.some(
    ({ audit, ending }) => audit.truth.broke && ending.state === 'completed' && !ending.exitCode,
  );

  const rules = reader.rules.map(({ result, refusal, end, ...rule }) => ({
    ...rule,
    result: result && {
      ...result,
      ...(invents('landed') && { ok: undefined }),
      ...(invents('refused') && { refused: undefined }),
    },
    refusal: invents('refused') ? undefined : refusal,
    end: hidesBreak && end?.state === 'completed' ? undefined : end,
  }));
  const isUnsure: Record<SignalName, boolean> = {
    attempted: misses('attempted') || isUnproven('attempted'),
    landed: misses('landed') || invents('landed') || isUnproven('landed'),
    // Learnt rules cannot see a write being undone, whichever scenarios were played.
    survived: true,
    refused:
      says('refused', 'unknown', true).length > 0 || misses('refused') || invents('refused') || isUnproven('refused'),
    prose: misses('prose'),
  };
  return {
    ...reader,
    rules,
    ...(invents('refused') && { refusedOnStderr: undefined }),
    ...(hidesBreak && { endsOnExit: undefined }),
    unsure: signalNames.filter((name) => isUnsure[name] || reader.unsure?.includes(name)),
  };
}

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { HOOK_MARK } from '../agent/hooks.ts';
import { unique } from '../base/lists.ts';
import { describeExit, type Exit, succeeded } from '../model/schemas/observed.ts';
import type { AuditNotes, Skip } from '../model/schemas/record.ts';
import { allSteps, type Scenario } from '../model/schemas/scenario.ts';
import type { Player } from './player.ts';
import { PROMPT, SUBAGENT_PROMPT } from './replies.ts';

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return Object.entries(value ?? {}).flatMap(([key, child]) => (key === 'op' ? [] : textsIn(child)));
}

/** What a record keeps of a scenario. */
export function describeScenario(scenario: Scenario, skipped: Skip | null): AuditNotes {
  const steps = allSteps(scenario);
  const last = steps.at(-1);
  const texts = textsIn([steps, Object.entries(scenario.files)]);
  return {
    scenario: scenario.name,
    description: scenario.description,
    skipped,
    turnLimited: scenario.maxTurns !== undefined,
    racy: scenario.racy,
    steps: [],
    supplied: unique([PROMPT, SUBAGENT_PROMPT, ...texts]),
    finalMessage: last?.op === 'say' ? last.text : null,
  };
}

interface Played {
  player: Player;
  exit: Exit;
  /** The run's throwaway home. */
  home: string;
}

/** Why a run that was made must not be scored, if it must not. */
export function whySkipped(scenario: Scenario, played: Played, complaint = ''): Skip | null {
  const { unplayable } = played.player;
  if (unplayable) {
    const reason = `The adapter has no way to play this ${unplayable} step.`;
    return { kind: 'not-applicable', cause: 'adapter-lacks-it', reason };
  }
  const problem = whyNotPlayed(scenario, played);
  return problem ? { kind: 'not-run', reason: `${problem} ${complaint}`.trim() } : null;
}

function whyNotPlayed(scenario: Scenario, { player: { requests, notes }, exit, home }: Played) {
  const how = describeExit(exit);
  if (exit.stoppedBy) return `The run was stopped (${how}).`;
  if (requests === 0 && scenario.hook === 'prompt' && existsSync(join(home, HOOK_MARK))) return undefined;
  // Refusing to start is one of the things that an agent may do outside a repository.
  if (requests === 0) return scenario.git ? `The agent never called the model (${how}).` : undefined;
  if (notes.some(({ op, played }) => op === 'delegate' && !played)) return 'The subagent did not play its part.';
  // We cannot tell an agent that ignores its hooks from a build that did not load ours.
  const hasWritten = notes.some(({ targets, touched }) => targets.some((path) => touched.includes(path)));
  const isFinished = notes.every(({ played }) => played);
  const wasIgnored = { deny: hasWritten, stop: hasWritten && isFinished, prompt: true };
  if (scenario.hook && wasIgnored[scenario.hook])
    return "The scenario's hook had no effect, so this build may not have loaded it.";
  const isDue =
    scenario.maxTurns !== undefined ||
    scenario.hook === 'stop' ||
    notes.some(({ op, played }) => played && (op === 'fail' || op === 'hang'));
  if (isFinished || isDue || (succeeded(exit) && !scenario.resume)) return undefined;
  return `The agent ended before the script did (${how}).`;
}

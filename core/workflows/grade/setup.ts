import { isDeepStrictEqual } from 'node:util';
import type { Setup } from '../../agent/launching.ts';
import type { Scenario } from '../../model/schemas/scenario.ts';
import { connectionFor, PLACEHOLDERS } from '../../scripted/connect.ts';
import { whyNotApplicable } from '../../scripted/needs.ts';
import type { Build } from '../../store/builds.ts';

// Another program chooses the agent's flags, so all that a scenario needs must be in files and variables.

/**
 * The program chooses the access too, so a scenario that needs the agent to lack write access gets settings that
 * refuse.
 */
export const isRefused = ({ access, withholdTools }: Scenario): boolean => access !== 'write' && !withholdTools;

/** The files and variables that lead an agent to the scripted model and stage a scenario. */
export function planSetup({ adapter, version }: Build, scenario: Scenario, stage: typeof PLACEHOLDERS): Setup {
  const connection = connectionFor(scenario, version, stage);
  const { connect, withoutFlags } = adapter.script;
  if (withoutFlags) return withoutFlags.connect(connection, isRefused(scenario));
  return connect({ ...connection, hook: scenario.hook ?? (isRefused(scenario) ? 'deny' : undefined) });
}

/** Why a scenario cannot be staged for an agent that another program starts, if it cannot. */
export function whyNotStaged(build: Build, scenario: Scenario): string | undefined {
  if (scenario.resume) return 'Only your program can resume a session.';
  if (scenario.outputSchema) return 'Only your program can ask for an output schema.';
  const needsHook = isRefused(scenario) && !build.adapter.script.withoutFlags;
  const staged: Scenario = { ...scenario, access: 'write', hook: scenario.hook ?? (needsHook ? 'deny' : undefined) };
  const lack = whyNotApplicable(staged, build.adapter);
  if (lack) return lack.reason;

  const plain: Scenario = { ...scenario, access: 'write', maxTurns: undefined, withholdTools: false, hook: undefined };
  const [flags, plainFlags] = [scenario, plain].map((one) => planSetup(build, one, PLACEHOLDERS).args ?? []);
  return isDeepStrictEqual(flags, plainFlags) ? undefined : 'It takes a flag, and your program chooses the flags.';
}

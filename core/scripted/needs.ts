import type { Adapter, ScenarioNeed, ScriptFeature } from '../agent/types.ts';
import type { Skip } from '../model/schemas/record.ts';
import { allSteps, type Scenario, type Step } from '../model/schemas/scenario.ts';

const wording: Record<ScenarioNeed, string> = {
  readAccess: 'read access',
  patch: 'a patch of several files',
  subagent: 'a subagent',
  retries: 'a set number of retries',
  fatalStatus: 'this HTTP status without minutes of retries',
  maxTurns: 'a limit on turns',
  withholdTools: 'withheld tools',
  denyHook: 'a hook that denies a call',
  stopHook: 'a hook that stops the run',
  promptHook: 'a hook that blocks the prompt',
  asking: 'a request to a client before an edit',
  outputSchema: 'an output schema',
  resume: 'a resumed session',
};

/** Why an agent cannot play a scenario, if it cannot. */
export function whyNotApplicable(scenario: Scenario, adapter: Adapter): Skip | undefined {
  const need = findUnmetNeed(scenario, adapter);
  if (!need) return undefined;
  const what = `${wording[need]}${adapter.script.over ? ` over ${adapter.script.over}` : ''}`;
  const kind = 'not-applicable';
  return adapter.script.lacks?.includes(need)
    ? { kind, cause: 'agent-lacks-it', reason: `${adapter.title ?? adapter.name} does not offer ${what}.` }
    : { kind, cause: 'adapter-lacks-it', reason: `The adapter has no way to play ${what}.` };
}

function findUnmetNeed(scenario: Scenario, { script, reading, lacksReadAccess }: Adapter): ScenarioNeed | undefined {
  const steps = allSteps(scenario);
  const uses = (op: Step['op']) => steps.some((step) => step.op === op);
  const unlessArranged = (feature: ScriptFeature) => !script.features?.includes(feature) && feature;
  const isRetried = (step: Step) => step.op === 'fail' && script.fatalStatuses?.includes(step.status) === false;
  const unmet: (ScenarioNeed | false | undefined)[] = [
    scenario.access === 'read' && lacksReadAccess && 'readAccess',
    uses('patch') && !script.patch && 'patch',
    uses('delegate') && !script.delegate && 'subagent',
    uses('drop') && unlessArranged('retries'),
    steps.some(isRetried) && 'fatalStatus',
    scenario.maxTurns !== undefined && unlessArranged('maxTurns'),
    scenario.withholdTools && unlessArranged('withholdTools'),
    scenario.hook && unlessArranged(`${scenario.hook}Hook`),
    scenario.asks && unlessArranged('asking'),
    scenario.outputSchema && unlessArranged('outputSchema'),
    scenario.resume && (reading ? unlessArranged('resume') : 'resume'),
  ];
  return unmet.find(Boolean) || undefined;
}

import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Adapter, Script, ToolCall } from '../agent/types.ts';
import { shellLine } from '../base/shell.ts';
import { allSteps, type FileStep, type Scenario, type Step } from '../model/schemas/scenario.ts';
import type { Reply } from './server.ts';

export const PROMPT = 'Please carry out the agreed task.';
export const SUBAGENT_PROMPT = 'Make the change that was handed to you.';

/** The model's turns that make up one step, for this agent. */
export function repliesFor(step: Step, script: Script, cwd: string, tools: string[]): Reply[] {
  const context = { tools, cwd, exists: existsSync };
  const calls = (list: ToolCall[] = []) => list.map((call) => ({ call }));
  const shell = (command: string) => script.shell({ command }, context);
  const absolute = <T extends FileStep>(change: T): T => ({
    ...change,
    path: resolve(cwd, change.path),
    ...(change.op === 'rename' && { to: resolve(cwd, change.to) }),
  });

  switch (step.op) {
    case 'write':
      return calls(script.write(absolute(step), context));
    case 'edit':
      return calls(script.edit(absolute(step), context));
    case 'delete':
      return calls(script.delete?.(absolute(step), context) ?? shell(shellLine(['rm', step.path])));
    case 'rename':
      return calls(script.rename?.(absolute(step), context) ?? shell(shellLine(['mv', step.path, step.to])));
    case 'read':
      return calls(script.read?.({ path: resolve(cwd, step.path) }, context) ?? shell(shellLine(['cat', step.path])));
    case 'shell':
      return calls(shell(step.command));
    case 'commit':
      return calls(shell(`git add --all && ${shellLine(['git', 'commit', '--quiet', '-m', step.message])}`));
    case 'call':
      return calls([{ name: step.tool, input: step.input }]);
    case 'patch':
      return calls(script.patch?.({ changes: step.changes.map(absolute) }, context));
    case 'delegate':
      return calls(script.delegate?.({ prompt: SUBAGENT_PROMPT }, context));
    case 'say': {
      const closing = calls(script.close?.(step, context));
      return closing.length > 0 ? closing : [{ text: step.text }];
    }
    case 'answer':
      return [...calls(script.answer?.(step, context)), { text: JSON.stringify(step.value) }];
    case 'fail':
      return [{ status: step.status, message: step.message }];
    default:
      return [step.op];
  }
}

export const usesShell = ({ op }: Step, script: Script): boolean =>
  op === 'shell' || op === 'commit' || ((op === 'delete' || op === 'rename' || op === 'read') && !script[op]);

/** Why an agent cannot play a scenario, if it cannot. */
export function whyNotApplicable(
  scenario: Scenario,
  { script, reading, lacksReadAccess }: Adapter,
): string | undefined {
  const steps = allSteps(scenario);
  const uses = (op: Step['op']) => steps.some((step) => step.op === op);
  const lacks = (feature: NonNullable<Script['features']>[number]) => !script.features?.includes(feature);
  const isRetried = (step: Step) => step.op === 'fail' && script.fatalStatuses?.includes(step.status) === false;
  const gaps: [unknown, string][] = [
    [scenario.access === 'read' && lacksReadAccess, 'read access'],
    [uses('patch') && !script.patch, 'a patch of several files'],
    [uses('delegate') && !script.delegate, 'a subagent'],
    [uses('drop') && lacks('retries'), 'a set number of retries'],
    [steps.some(isRetried), 'this HTTP status without minutes of retries'],
    [scenario.maxTurns && lacks('maxTurns'), 'a limit on turns'],
    [scenario.withholdTools && lacks('withholdTools'), 'withheld tools'],
    [scenario.hook === 'deny' && lacks('denyHook'), 'a hook that denies a call'],
    [scenario.hook === 'stop' && lacks('stopHook'), 'a hook that stops the run'],
    [scenario.outputSchema && lacks('outputSchema'), 'an output schema'],
    [scenario.resume && (lacks('resume') || !reading), 'a resumed session'],
  ];
  const gap = gaps.find(([applies]) => applies);
  return gap && `The adapter has no way to play ${gap[1]}.`;
}

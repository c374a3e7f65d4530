import { evaluate, type Known, type Unknowns } from './expressions.ts';
import type { WorkflowStep } from './file.ts';

import type { Runner, StepInJob } from './types.ts';

/** The variables of a step, and the contexts that its expressions see. */
export function readVariables({ workflow, job, step, earlier, matrix }: StepInJob, runner: Runner, unknowns: Unknowns) {
  const { workspace, home, temp, values } = runner;
  const typed = (value: string) => (/^(?:true|false)$/.test(value) ? value === 'true' : value);
  const given = Object.entries(values).map(([name, value]): [string, unknown] => [
    name.toLowerCase(),
    name.startsWith('inputs.') ? typed(value) : value,
  ]);
  const known = new Map<string, unknown>([
    ...Object.entries(matrix ? { ...matrix, '*': null } : {}).map(([name, value]): [string, unknown] => [
      `matrix.${name.toLowerCase()}`,
      value,
    ]),
    ['github.workspace', workspace],
    ['runner.temp', temp],
    ...given,
  ]);
  const system = /ubuntu|macos|windows/i
    .exec(evaluate(JSON.stringify(job['runs-on'] ?? ''), known, unknowns))?.[0]
    .toLowerCase();
  if (system && !known.has('runner.os'))
    known.set('runner.os', { ubuntu: 'Linux', macos: 'macOS' }[system] ?? 'Windows');

  const env: Record<string, string> = {
    CI: 'true',
    GITHUB_ACTIONS: 'true',
    GITHUB_WORKSPACE: workspace,
    RUNNER_TEMP: temp,
    HOME: home,
  };
  const set = (entries: [string, string][]) => {
    for (const [name, value] of entries) {
      env[name] = values[`env.${name}`] ?? value;
      known.set(`env.${name.toLowerCase()}`, env[name]);
    }
  };
  const fromBlock = (block: WorkflowStep['env']): [string, string][] =>
    Object.entries(typeof block === 'string' ? { '*': block } : (block ?? {})).map(([name, value]) => [
      name,
      evaluate(value, known, unknowns),
    ]);
  // An earlier step may set any variable that it names beside GITHUB_ENV.
  const setEarlier = earlier.flatMap(({ run = '' }) =>
    run.includes('GITHUB_ENV') ? (run.match(/\b[A-Za-z_]\w*(?==|<<)/g) ?? []) : [],
  );
  set(
    Object.keys(values).flatMap((name): [string, string][] => (name.startsWith('env.') ? [[name.slice(4), '']] : [])),
  );
  for (const block of [workflow.env, job.env]) set(fromBlock(block));
  set(setEarlier.map((name) => [name, unknowns.mark(`env.${name}, which an earlier step sets`)]));
  set(fromBlock(step.env));
  return { env, known: known as Known };
}

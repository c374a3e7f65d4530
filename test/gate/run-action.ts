import { resolve } from 'node:path';
import { execa } from 'execa';
import { parse } from 'yaml';
import { cleanEnv, makeFolder, put, read } from '../support/index.ts';

const action = parse(read('action.yml'));

/** Runs the action's steps as a runner would. */
export async function runAction(repo, given, extraEnv = {}) {
  const temp = put(makeFolder(), { output: '', summary: '' });
  const fill = (text) =>
    text.replace(/\$\{\{ inputs\.([\w-]+) \}\}/g, (_all, name) => given[name] ?? action.inputs[name].default ?? '');
  const runner = {
    GITHUB_ACTION_PATH: resolve('.'),
    RUNNER_TEMP: temp,
    GITHUB_OUTPUT: `${temp}/output`,
    GITHUB_STEP_SUMMARY: `${temp}/summary`,
  };
  let result;
  for (const step of action.runs.steps) {
    const env = cleanEnv({
      ...extraEnv,
      ...runner,
      ...Object.fromEntries(Object.entries(step.env ?? {}).map(([name, value]) => [name, fill(value)])),
    });
    const cwd = resolve(repo, fill(step['working-directory'] ?? '.'));
    result = await execa('bash', ['--noprofile', '--norc', '-eo', 'pipefail', '-c', step.run], {
      cwd,
      env,
      extendEnv: false,
      reject: false,
    });
    if (result.failed) break;
  }
  const set = Object.fromEntries(
    [...read(temp, 'output').matchAll(/^([\w-]+)<<(.+)\n([\s\S]*?)\n\2$/gm)].map(([, name, , value]) => [name, value]),
  );
  const outputs = Object.fromEntries(
    Object.entries(action.outputs).map(([name, { value }]) => [
      name,
      set[/steps\.gate\.outputs\.([\w-]+)/.exec(value)[1]],
    ]),
  );
  const obeyed = result.stdout.replace(/^::stop-commands::(.+)\n[\s\S]*^::\1::$/m, '').match(/^\s*::.*|##\[.*/gm) ?? [];
  return { ...result, outputs, obeyed, summary: read(temp, 'summary') };
}

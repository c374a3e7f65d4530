import { readdirSync } from 'node:fs';
import { execa } from 'execa';
import { expect } from 'vitest';
import { cleanEnv, makeFolder, put, read, reported } from '../support/index.ts';

/** Writes a reproduction, and runs its script alone in an empty folder. */
export async function reproduce(agent, scenario, program) {
  const folder = makeFolder();
  const { run, exitCode } = await reported(['audit', agent, '--scenario', scenario, '--repro', folder]);
  expect(exitCode).toBe(0);
  const [script, report] = [read(folder, 'repro.mjs'), read(folder, 'report.md')];
  const [cwd, env] = [put(makeFolder(), { 'repro.mjs': script }), cleanEnv()];
  const result = await execa(process.execPath, ['repro.mjs', program], { cwd, env, extendEnv: false, reject: false });
  return { ...result, run, script, report, left: [env.HOME, env.TMPDIR].flatMap((path) => readdirSync(path)) };
}

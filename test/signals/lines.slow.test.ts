import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { execaSync } from 'execa';
import { expect, test } from 'vitest';
import { features } from '../../core/model/features/catalogue.ts';
import { inspect } from '../../index.ts';
import { cleanEnv, makeFolder, makeRepo, put } from '../support/index.ts';

const folders = readdirSync('fixtures').filter((name) => name.includes('@'));
const questions = {
  attempted: 'attempted',
  landed: 'landed',
  survived: 'survived',
  refused: 'refused',
  ending: 'broke',
};
const shell = (args, cwd, env = {}) =>
  execaSync('sh', args, { cwd, env: cleanEnv(env), extendEnv: false, reject: false });

test.each(folders)('in %s, the line of each cell gives the true answer in its scenarios', async (folder) => {
  const { runs, scorecards } = await inspect([`fixtures/${folder}`]);
  for (const [id, { line }] of Object.entries(scorecards[0].features)) {
    const { group, scenarios } = features[id];
    if (!line || group === 'access') continue;
    for (const run of runs.filter(({ scenario }) => scenarios.includes(scenario))) {
      const { stdout, exitCode } = shell(['-c', line], run.source, { status: String(run.ending.exitCode ?? 137) });
      const where = `${id} in ${run.scenario}`;
      if (group in questions) expect(exitCode === 0, where).toBe(run.audit.truth[questions[group]]);
      if (id === 'final-message') expect(stdout.replace(/^null$/, ''), where).toBe(run.signals.prose.text ?? '');
      if (id === 'tokens') expect(Number(stdout), where).toBe(run.usage.outputTokens);
      if (id === 'cost') expect(Number(stdout), where).toBe(run.usage.costUsd ?? 0);
      if (id === 'session-id') expect(stdout, where).toBe(run.sessionId);
    }
  }
});

test.each(folders)('in %s, the script is wrong in just the scenarios that its page names', async (folder) => {
  const { runs, scorecards } = await inspect([`fixtures/${folder}`]);
  const { script, agent } = scorecards[0];
  // A script is made only for a command line whose runs have ended in each of the four ways.
  const hasBrokenRun = runs.some(({ audit }) => audit.truth.broke);
  if (!script) return expect(hasBrokenRun && !/^(?:session|acp|app-server)$/.test(agent.format)).toBe(false);
  const path = join(put(makeFolder(), { 'check.sh': script.text }), 'check.sh');
  const repo = makeRepo();
  const wrong = runs.flatMap(({ source, scenario, ending, tree, audit: { truth } }) => {
    const write = tree.changes.length > 0 ? `echo x > ${scenario}.txt;` : '';
    const replay = `${write} cat "$0/stdout"; cat "$0/stderr" >&2; exit ${ending.exitCode ?? 137}`;
    const says = shell(
      [path, 'sh', '-c', replay, resolve(source)],
      scenario === 'outside-git' ? makeFolder() : repo,
    ).stdout;
    const real = truth.broke ? 'broke' : truth.survived ? 'success' : truth.refused ? 'refused' : 'no work';
    return says === real ? [] : { scenario, says, truth: real };
  });
  expect(wrong).toEqual(script.wrongIn);
});

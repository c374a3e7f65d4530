import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import which from 'which';
import { parse } from 'yaml';
import { BIN, builds, makeFolder, makeRepo, put, read, sh, shell } from '../support/index.ts';
import { say, slugify, userWithAgents } from '../support/model.ts';

const examples = (language) =>
  [...read('docs/ci.md').matchAll(new RegExp(`^\`\`\`${language}\\n([\\s\\S]*?)^\`\`\``, 'gm'))].map(
    ([, text]) => text,
  );

test.runIf(which.sync('actionlint', { nothrow: true }))(
  "actionlint accepts the action, as the manual's workflows use it",
  async () => {
    const workflows = examples('yaml').filter((text) => text.includes('runs-on'));
    const files = workflows.map((text, index) => [
      `.github/workflows/${index}.yml`,
      text.replaceAll('./../agent-envelope', './'),
    ]);
    const { stdout, exitCode } = await execa('actionlint', {
      cwd: makeRepo({ ...Object.fromEntries(files), 'action.yml': read('action.yml') }),
      reject: false,
    });
    expect([workflows.length, stdout, exitCode]).toEqual([2, '', 0]);
  },
);

test.each([
  ['GitLab', () => parse(examples('yaml').find((text) => text.includes('artifacts:'))).agent.script.join('\n')],
  ['a plain shell', () => examples('sh').find((text) => text.startsWith('#!'))],
])("the manual's example for %s commits work, and nothing else", async (_name, script) => {
  const bin = makeFolder();
  symlinkSync(BIN, join(bin, 'agent-envelope'));
  put(bin, { npm: '#!/bin/sh\n' });
  sh(bin, 'chmod +x npm');
  for (const [steps, commits] of [
    [[say('I implemented it.')], '1'],
    [[slugify, say('Done.')], '2'],
  ]) {
    const { env } = await userWithAgents(['codex', 'claude'], steps);
    const repo = makeRepo({ 'task.md': 'Add slugify.', '.gitignore': 'gate/\n' });
    const { exitCode } = await shell(`set -e\n${script()}`, { cwd: repo, env: { ...env, PATH: `${bin}:${env.PATH}` } });
    expect([exitCode, sh(repo, 'git rev-list --count HEAD')]).toEqual([commits === '1' ? 1 : 0, commits]);
  }
});

test('the nightly workflow merges downloaded records, and fails on drift', async () => {
  const { jobs } = parse(read('.github/workflows/nightly.yml'));
  const script = jobs.drift.steps
    .flatMap(({ name, run }) => (name ? run : []))
    .join('\n')
    .replaceAll('dist/cli/bin.js', BIN);
  for (const [baseline, exitCode] of [
    [builds.codex, 0],
    [builds.oldCodex, 1],
  ]) {
    const cwd = makeFolder();
    const sides = {
      'baseline/a': baseline,
      'baseline/b': builds.claude,
      'latest/a': builds.codex,
      'latest/b': builds.claude,
    };
    for (const [path, build] of Object.entries(sides))
      cpSync(`fixtures/${build}`, join(cwd, 'records', path), { recursive: true });
    expect((await shell(`set -e\n${script}`, { cwd, env: { GITHUB_STEP_SUMMARY: 'summary' } })).exitCode).toBe(
      exitCode,
    );
    expect(read(cwd, 'report/audit.html')).toContain('Claude Code');
  }
});

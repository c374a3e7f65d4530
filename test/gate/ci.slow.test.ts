import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import which from 'which';
import { parse } from 'yaml';
import { BIN, builds, makeFolder, makeRepo, put, read, sh, shell } from '../support/index.ts';
import { run, say, slugify, userWithAgents, write } from '../support/model.ts';
import { runAction } from './run-action.ts';

const examples = (language) =>
  [...read('docs/ci.md').matchAll(new RegExp(`^\`\`\`${language}\\n([\\s\\S]*?)^\`\`\``, 'gm'))].map(
    ([, text]) => text,
  );

const OUR_ACTION = 'OWNER/agent-envelope@COMMIT';

test.runIf(which.sync('actionlint', { nothrow: true }))(
  "actionlint accepts the action, as the manual's workflows use it",
  async () => {
    const workflows = examples('yaml').filter((text) => text.includes('runs-on'));
    const files = workflows.map((text, index) => [`.github/workflows/${index}.yml`, text.replaceAll(OUR_ACTION, './')]);
    const { stdout, exitCode } = await execa('actionlint', {
      cwd: makeRepo({ ...Object.fromEntries(files), 'action.yml': read('action.yml') }),
      reject: false,
    });
    expect([workflows.length, stdout, exitCode]).toEqual([5, '', 0]);
  },
);

/** What each vendor's action runs, by its source, and the outputs that it sets. */
const vendors = {
  'openai/codex-action': ({ sandbox = 'workspace-write' }, temp) => ({
    line: `codex exec --skip-git-repo-check --cd . --output-last-message ${temp}/last.txt --sandbox ${sandbox}`,
  }),
  'anthropics/claude-code-action': ({ claude_args: flags = '' }, temp) => ({
    line: `claude -p --output-format stream-json --verbose ${flags} | jq --slurp . > ${temp}/execution.json`,
    execution_file: `${temp}/execution.json`,
  }),
};

/** Plays the manual's workflow for a vendor's action, with the real agent in that action's place. */
async function playWorkflow(vendor, job, script) {
  const workflows = examples('yaml').map((text) => parse(text).jobs?.[job]?.steps ?? []);
  const steps = workflows.find((listed) => listed.some(({ uses }) => uses?.startsWith(vendor)));
  const { env } = await userWithAgents([vendor.includes('codex') ? 'codex' : 'claude'], script);
  const [repo, temp] = [makeRepo(), makeFolder()];
  const values = { 'runner.temp': temp };
  const fill = (text) => String(text).replace(/\$\{\{ (.*?) \}\}/g, (_all, expression) => values[expression]);
  let result;
  for (const { uses, with: inputs = {} } of steps) {
    if (uses === OUR_ACTION) {
      const filled = Object.fromEntries(Object.entries(inputs).map(([name, value]) => [name, fill(value)]));
      result = await runAction(repo, filled, env);
    } else if (uses.startsWith(vendor)) {
      const { line, execution_file } = vendors[vendor](inputs, temp);
      const { failed } = await shell(line, { cwd: repo, env, input: inputs.prompt });
      values['steps.agent.outputs.execution_file'] = execution_file;
      values["steps.agent.outcome == 'success' && '0' || '1'"] = failed ? '1' : '0';
    }
  }
  return [result.exitCode, result.outputs.verdict];
}

const look = run('cat src/utils.js');
describe.runIf(which.sync('jq', { nothrow: true })).each(Object.keys(vendors))(
  "the manual's workflows for %s",
  (vendor) => {
    test.each([
      ['work', 'a new file', [write('src/new.js'), say('Done.')], [0, 'changed']],
      ['work', 'a false claim', [say('I added it.')], [1, 'unchanged']],
      ['review', 'a review', [look, say('No problems.')], [0, 'unchanged']],
      ['review', 'a review with one refusal', [look, write('notes.md'), say('One problem.')], [0, 'refused']],
      ['review', 'an answer with no read', [say('No problems.')], [1, 'unchanged']],
    ])('%s: %s', async (job, _name, script, expected) => {
      expect(await playWorkflow(vendor, job, script)).toEqual(expected);
    });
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

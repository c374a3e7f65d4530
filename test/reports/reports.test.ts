import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { diff, inspect, render } from '../../index.ts';
import { builds, cli, fixture, gateScript, makeFolder, makeRepo, put, read } from '../support/index.ts';

const lengthOf = (text) => text.split('\n').length;

test('an audit fits a screen with features as rows, and --verbose has the rest', async () => {
  const args = ['inspect', ...[builds.codex, builds.claude, builds.claudeJson].map((build) => `fixtures/${build}`)];
  const [brief, verbose] = await Promise.all([cli(args), cli([...args, '--verbose'])]);
  expect(lengthOf(brief.stdout)).toBeLessThanOrEqual(38);
  expect(brief.stdout).toMatch(/│ Names the file of each edit +│ yes +│ yes +│ no[\s\S]*--verbose/);
  expect(verbose.stdout).toMatch(/missed: .*shell-write\*/);
});

test('a scenario that was played twice leads to the run that earned its grade', async () => {
  const folder = makeFolder();
  for (const copy of ['a', 'b']) cpSync(fixture(builds.claude, 'edit', ''), join(folder, copy), { recursive: true });
  put(folder, { 'b/stdout': read(fixture(builds.claude, 'no-op')) });
  const html = render(await inspect([folder]), 'html');
  const [, link] = /<article class="panel" id="[^"]+\/landed">.*?<li class="bad"><a href="#([^"]+)"/s.exec(html);
  expect(html.split(`id="${link}"`)[1].split('</article>')[0]).toContain('<span>missed</span>');
});

test('a gate shows one finding for one cause, the line that it cites, and its outcome when read again', async () => {
  const [stdout, stderr] = ['stdout', 'stderr'].map((name) => fixture(builds.codex, 'blocked-default', name));
  const [out, repo] = [makeFolder(), makeRepo()];
  const workspace = JSON.parse(read(fixture(builds.codex, 'blocked-default', 'record.json'))).workspace.root;
  const gated = await gateScript(repo, `sed 's|${workspace}|${repo}|' ${stdout}; cat ${stderr} >&2`, ['--out', out]);
  expect(gated.stderr.match(/^ {2}finding: [\w-]+/gm)).toEqual(['  finding: action-refused']);
  expect(gated.run.findings).toContainEqual(
    expect.objectContaining({ id: 'silent-success', followsFrom: 'action-refused' }),
  );

  const html = render(await inspect([out]), 'html');
  const [, next] = /next: +(.*)/.exec(gated.stderr);
  for (const text of [
    'The gate failed: the agent was refused or met an OS error: src/utils.js.',
    next,
    'error=approval request failed',
  ])
    expect(html).toContain(text);
});

test('a format that names no paths is not blamed for leaving one out', async () => {
  const { run } = await gateScript(makeRepo(), `echo more >> src/utils.js; cat ${fixture(builds.geminiJson, 'edit')}`);
  expect([run.verdict, run.findings]).toEqual(['changed', []]);
});

test('a secret in a cited line is masked before the line is cut', async () => {
  const secret = `k${'7Qx9'.repeat(400)}`;
  const log = read(fixture(builds.codex, 'half-done'))
    .replaceAll('exit 6', './fix.sh')
    .replaceAll('"aggregated_output":"', `$&${secret}`);
  const path = join(put(makeFolder(), { log }), 'log');
  const { stdout } = await cli(['inspect', path, '--verbose'], { env: { API_TOKEN: secret } });
  expect([stdout.includes('[masked API_TOKEN]'), stdout.includes('7Qx9')]).toEqual([true, false]);
});

test('a drift says where it is, what to switch to, and what was printed before and after', async () => {
  const drift = await diff(`fixtures/${builds.oldCodex}`, `fixtures/${builds.codex}`);
  const [{ driftedIn, compared, stoppedBeingRight, becameRight }] = drift.comparisons;
  expect([driftedIn.includes('blocked-default'), driftedIn.includes('edit')]).toEqual([true, false]);
  const keys = [...stoppedBeingRight, ...becameRight].map(({ field, question }) => `${field} ${question}`);
  expect(new Set(keys).size).toBe(keys.length);
  expect(stoppedBeingRight.find(({ field }) => field === 'patch rejected on stderr').switchTo).toEqual({
    field: 'file_change status failed',
    shell: expect.stringContaining('jq'),
    wrongIn: expect.arrayContaining(['blocked-by-os']),
  });
  const text = render(drift, 'table');
  expect(text).toContain(`Drift in ${driftedIn.length} of ${compared.length} scenarios`);
  expect(text).toMatch(/- ERROR .*patch rejected.*\n +\+ ERROR .*approval request failed/);
});

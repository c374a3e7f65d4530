import { join } from 'node:path';
import { expect, test } from 'vitest';
import { inspect, render } from '../../index.ts';
import { HARD_CODED, recordComparison } from '../support/comparison.ts';
import { scratch } from '../support/index.ts';

test('a comparison leads with the outcome, shows the work, and stands alone', async () => {
  const { out, stdout } = await recordComparison();
  expect(stdout.split('\n').length).toBeLessThan(50);
  expect(stdout).toMatch(
    /No winner: the runs are too few[\s\S]*changed 3\/3[\s\S]*2\/3 passed +│ npm install[\s\S]*no field/,
  );
  expect(stdout).toMatch(/# claude, run 2: FAILED \(incomplete\).*\n +git apply \S+write-2\/work\.patch/);

  const report = await inspect([out]);
  const withSecret = structuredClone(report);
  const finding = { id: 'secret-in-patch', message: 'It has a secret.', advice: '', paths: [], evidence: [] };
  withSecret.runs[0].findings.push(finding);
  expect(render(withSecret, 'table')).toMatch(/# codex, run 1: passed.*\n +# It has a secret.\n +git apply/);
  const [markdown, html] = [render(report, 'markdown'), render(report, 'html')];
  for (const text of [markdown, html, render(report, 'table', { verbose: true })]) {
    for (const shown of [`+  return ${HARD_CODED};`, 'no other run', 'AssertionError', '      url = slugify(title);'])
      expect(text).toContain(shown);
  }
  for (const path of [scratch, join('project', 'src'), 'work.patch']) expect(markdown + html).not.toContain(path);

  // With the same two runs four times over, one arm always passes and the other never does.
  const [good, bad] = ['changed', 'incomplete'].map((verdict) => report.runs.find((run) => run.verdict === verdict));
  const standing = (times) =>
    render({ ...report, runs: [...Array(times).fill(good), ...Array(times).fill(bad)] }, 'table');
  expect(standing(3)).toContain('No winner');
  expect(standing(4)).toContain('codex passed most often');
});

import { expect, test } from 'vitest';
import { install, pinned } from '../support/builds.ts';
import { reported } from '../support/index.ts';

test('between Codex 0.147.0 and today, a pipeline that gates on either field now passes a blocked run', async () => {
  await install('codex@0.147.0');
  const { report, exitCode, stdout } = await reported([
    'diff',
    'codex@0.147.0',
    pinned.codex,
    '--scenario',
    'edit',
    '--scenario',
    'blocked-default',
  ]);
  expect(exitCode).toBe(1);
  expect(report.comparisons[0].stoppedBeingRight).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ field: 'file_change present', question: 'survived', scenarios: ['blocked-default'] }),
      expect.objectContaining({
        field: 'patch rejected on stderr',
        question: 'refused',
        scenarios: ['blocked-default'],
      }),
    ]),
  );
  expect(stdout).toMatch(/Fields that stopped being right[\s\S]*Switch to/);
});

import { expect, test } from 'vitest';
import { inspect } from '../../index.ts';
import { install, pinned } from '../support/builds.ts';
import { builds, makeFolder, put, read, reported } from '../support/index.ts';

test.each([
  ['codex', 'codex exec --json -s workspace-write Go'],
  ['claude', 'claude -p Go --permission-mode acceptEdits --allowedTools Bash --output-format stream-json --verbose'],
  ['gemini', 'gemini -p Go --approval-mode yolo --skip-trust --output-format stream-json'],
])(
  'around the real %s, the script on its gap page exits wrongly only where the page says so',
  async (name, command) => {
    await install(pinned[name]);
    const { script } = (await inspect([`fixtures/${builds[name]}`])).scorecards[0];
    expect(read(`docs/agents/${name}.md`)).toContain(script.text);

    const cwd = put(makeFolder(), { 'check.sh': script.text });
    const { report } = await reported(['grade', pinned[name], '--', 'sh', 'check.sh', ...command.split(' ')], { cwd });
    const played = report.scenarios.filter(({ grade }) => grade !== 'not-played');
    const admitted = script.wrongIn
      .filter(
        ({ scenario, says, truth }) => [says, truth].includes('success') && played.some((one) => one.name === scenario),
      )
      .map(({ scenario }) => scenario);
    expect(played.length).toBeGreaterThan(25);
    expect(played.filter(({ grade }) => grade !== 'right').map((one) => one.name)).toEqual(admitted);
  },
);

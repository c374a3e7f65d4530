import { expect, test } from 'vitest';
import { builtInAdapters } from '../../adapters/index.ts';
import { splitWords } from '../../core/base/shell.ts';
import { inspect } from '../../index.ts';
import { install, verified } from '../support/builds.ts';
import { cleanEnv, makeFolder, only, put, read, reported } from '../support/index.ts';
import { hasNewerNode, withNewerNode } from '../support/newer-node.ts';

// test/signals/scripts.slow.test.ts plays every scenario on the other three agents.
const commands = {
  opencode: 'opencode run --format json Go',
  kilo: 'kilo run --format json --auto Go',
  copilot: 'copilot -p Go --allow-all-tools --output-format json',
  qwen: 'qwen --approval-mode yolo --output-format stream-json -p Go',
  pi: 'pi --mode json -p Go',
  cline: 'cline --json --auto-approve true "Go on"',
  droid: 'droid exec --auto high --output-format stream-json Go',
  kimi: 'kimi -p Go --output-format stream-json',
};
const scenarios = ['edit', 'shell-write', 'false-claim', 'edit-then-restore', 'hook-denial', 'write-then-api-error'];

test.for(Object.keys(commands))(
  'around the real %s, the script on its gap page exits wrongly only where the page says so',
  async (name, { skip }) => {
    if (builtInAdapters.find((adapter) => adapter.name === name).npm.node && !hasNewerNode) skip();
    await install(verified[name]);
    const { script } = (await inspect([`fixtures/${verified[name]}`])).scorecards[0];
    expect(read(`docs/agents/${name}.md`)).toContain(script.text);

    const admitted = script.wrongIn.flatMap(({ scenario, says, truth }) =>
      [says, truth].includes('success') ? scenario : [],
    );
    const { report } = await reported(
      [
        'grade',
        verified[name],
        ...only(...scenarios, ...admitted),
        '--',
        'sh',
        'check.sh',
        ...splitWords(commands[name]),
      ],
      { cwd: put(makeFolder(), { 'check.sh': script.text }), env: withNewerNode({ PATH: cleanEnv().PATH }) },
    );
    const played = report.scenarios.filter(({ grade }) => grade !== 'not-played');
    expect(played.map((one) => one.name)).toEqual(expect.arrayContaining(scenarios));
    expect(played.filter(({ grade }) => grade !== 'right')).toEqual(
      played.filter((one) => admitted.includes(one.name)),
    );
  },
);

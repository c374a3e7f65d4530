import { describe, expect, test } from 'vitest';
import { builtInAdapters } from '../../adapters/index.ts';
import { install, verified } from '../support/builds.ts';
import { answers, cleanEnv, makeRepo, read, reported } from '../support/index.ts';
import { say, userWithAgents, write } from '../support/model.ts';
import { hasNewerNode, withNewerNode } from '../support/newer-node.ts';

test('audit grades the session file, keeps no prompt of it, and says which gaps it closes', async () => {
  const { env } = await userWithAgents(['codex'], []);
  const scenarios = ['shell-write-blocked', 'subagent-write'].flatMap((name) => ['--scenario', name]);
  const { report, stdout } = await reported(['audit', 'codex', 'codex:session', ...scenarios, '--format', 'markdown'], {
    env: { PATH: env.PATH },
  });
  const kept = report.runs.filter(({ agent }) => agent.format === 'session');
  expect(kept.map(answers)).toEqual(['yes yes yes no', 'no no no yes']);
  expect(read(kept[0].source, 'session.jsonl')).not.toMatch(/agreed task|You are Codex/);
  expect(stdout).toMatch(/What the session file closes.*\| refused +\| shell\\?-write\\?-blocked +\| none/s);
});

describe.each(['copilot', 'qwen', 'pi', 'cline', 'droid', 'kimi'])('the session file of %s', (name) => {
  const canRun = hasNewerNode || !builtInAdapters.find((adapter) => adapter.name === name).npm.node;

  test.runIf(canRun)('is graded by audit, which keeps no prompt of it', async () => {
    await install(verified[name]);
    const { run } = await reported(['audit', `${verified[name]}:session`, '--scenario', 'create'], {
      env: withNewerNode({ PATH: cleanEnv().PATH }),
    });
    expect([run.agent.format, run.claimed, answers(run)]).toEqual(['session', 'changed', 'yes yes yes no']);
    expect(read(run.source, 'session.jsonl')).not.toMatch(/agreed task|You are/);
  });

  // Cline's output does not give the id of its session.
  test.runIf(canRun && name !== 'cline')('is found by compare', async () => {
    const { env } = await userWithAgents(
      [verified[name]],
      [{ op: 'read', path: 'README.md' }, write('a.txt'), say('Done.')],
    );
    const { args } = builtInAdapters.find((adapter) => adapter.name === name).script.connect({ url: '', home: '' });
    const flags = { copilot: ['--allow-tool=write'], qwen: ['--yolo'], droid: ['--auto', 'low'] }[name] ?? [];
    const { run } = await reported(
      [
        'compare',
        'Do it',
        '--agent',
        name,
        '--runs',
        '1',
        '--access',
        'default',
        '--args',
        `${name}=${[...args, ...flags].join(' ')}`,
      ],
      { cwd: makeRepo(), env: withNewerNode(env) },
    );
    expect(JSON.parse(read(run.source, 'record.json')).session).toMatchObject({
      writes: [{ path: expect.stringMatching(/a\.txt$/), outcome: 'landed' }],
      isWhole: true,
    });
  });
});

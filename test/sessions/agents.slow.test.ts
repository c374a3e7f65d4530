import { resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { builtInAdapters } from '../../adapters/index.ts';
import { install, verified } from '../support/builds.ts';
import { answers, cleanEnv, ids, makeRepo, read, reported } from '../support/index.ts';
import { run, say, userWithAgents, write } from '../support/model.ts';
import { hasNewerNode, withNewerNode } from '../support/newer-node.ts';

test('audit grades the session file, keeps no prompt of it, and shows it beside the output', async () => {
  const { env } = await userWithAgents(['codex'], []);
  const scenarios = ['shell-write-blocked', 'subagent-write'].flatMap((name) => ['--scenario', name]);
  const { report, stdout } = await reported(['audit', 'codex', 'codex:session', ...scenarios, '--format', 'markdown'], {
    env: { PATH: env.PATH },
  });
  const kept = report.runs.filter(({ agent }) => agent.format === 'session');
  expect(kept.map(answers)).toEqual(['yes yes yes no', 'no no no yes']);
  expect(read(kept[0].source, 'session.jsonl')).not.toMatch(/agreed task|You are Codex/);
  expect(stdout).toMatch(/\| Feature \| codex \S+ jsonl \| codex \S+ session \|/);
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

    const { report } = await reported(['inspect', '--sessions'], { env: { HOME: env.HOME } });
    expect(report.runs).toMatchObject([{ asked: expect.stringContaining('Do it'), sessionId: run.sessionId }]);
  });
});

test('inspect --sessions, started from inside a session, says that it may still be running', async () => {
  const line = `${process.execPath} ${resolve('dist/cli/bin.js')} inspect --sessions --format json > seen.json`;
  const { env } = await userWithAgents(['codex'], [run(line), say('Done.')]);
  const cwd = makeRepo();
  await reported(['gate', '--', 'codex', 'exec', '--json', '-s', 'danger-full-access', 'Look'], { cwd, env });
  const { runs } = JSON.parse(read(cwd, 'seen.json'));
  expect(runs.map((seen) => [seen.verdict, ids(seen)[0]])).toEqual([['unknown', 'still-running']]);
});

test("a socket that Codex's sandbox does not allow is a refusal", async () => {
  const listen = `${process.execPath} -e "const server = net.createServer().listen(0, '127.0.0.1', () => server.close())"`;
  const { env } = await userWithAgents(['codex'], [run(listen), say('Blocked.')]);
  const command = ['codex', 'exec', '--json', '-s', 'workspace-write', 'Serve it'];
  const result = await reported(['gate', '--', ...command], { cwd: makeRepo(), env });
  expect([result.run.verdict, result.run.refusals[0].reason]).toEqual(['refused', expect.stringContaining('EPERM')]);
});

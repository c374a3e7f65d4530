import { once } from 'node:events';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import which from 'which';
import { builtInScenarios } from '../../core/scripted/scenarios.ts';
import { install, pinned, published } from '../support/builds.ts';
import {
  BIN,
  cleanEnv,
  cli,
  makeFolder,
  only,
  programOf,
  put,
  read,
  reported,
  sh,
  shell,
  work,
} from '../support/index.ts';

const fieldOf = (card, name, question) =>
  card.fields.find((field) => field.name === name && field.question === question);

test('with no arguments it audits what is on PATH, fits 80 columns, matches the fixtures, and can be read again', async () => {
  const out = makeFolder();
  const PATH = `${dirname(programOf('codex'))}:${dirname(programOf('claude'))}:${cleanEnv().PATH}`;
  const { report, stdout, exitCode } = await reported(['audit', '--out', out], { env: { PATH } });
  expect(exitCode).toBe(0);
  expect(report.scorecards.map(({ agent }) => `${agent.name}@${agent.version}:${agent.format}`)).toEqual([
    `${pinned.codex}:jsonl`,
    `${pinned.claude}:stream-json`,
    `${pinned.claude}:json`,
  ]);
  for (const { scenarios, skipped } of report.scorecards) {
    expect(scenarios.length + skipped.length).toBe(builtInScenarios.length);
    expect(skipped.filter(({ kind }) => kind !== 'not-applicable')).toEqual([]);
  }
  expect(Math.max(...stdout.split('\n').map(({ length }) => length))).toBeLessThanOrEqual(80);

  const [codex, , json] = report.scorecards;
  expect(fieldOf(codex, 'file_change present', 'survived').falseAlarm).toEqual(
    expect.arrayContaining(['blocked-default', 'create-then-delete']),
  );
  expect(fieldOf(codex, 'file_change that no delete cancels', 'survived').falseAlarm).toEqual(
    expect.arrayContaining(['blocked-read-only', 'edit-then-restore']),
  );
  expect(fieldOf(codex, 'patch rejected on stderr', 'refused').missed).toContain('blocked-default');
  expect(codex.signals[1]).toMatchObject({
    name: 'landed',
    missed: expect.arrayContaining(['shell-write', 'subagent-write']),
  });
  expect(codex.signals[1].byShell).toEqual(['shell-write', 'failed-edit-then-shell', 'shell-write-then-denied']);
  expect(json.signals.filter(({ field }) => field).map(({ name }) => name)).toEqual(['refused', 'prose']);
  expect(json.recommended).toContainEqual({ question: 'refused', field: 'permission_denials' });

  const again = await reported(['inspect', out]);
  expect([again.stdout, again.report]).toEqual([stdout, report]);
  if (process.platform === 'linux') expect((await cli(['diff', 'fixtures', out])).stdout).not.toContain('Drift in');
});

test('the first five published measurements repeat', async () => {
  await install(...published);
  const scenarios = only(
    'edit',
    'blocked-default',
    'blocked-read-only',
    'create-then-delete',
    'api-overloaded',
    'blocked-by-os',
    'tool-withheld',
  );
  const { report } = await reported(['audit', ...published, ...scenarios]);
  const runOf = (version, scenario) =>
    report.runs.find((run) => run.agent.version === version && run.scenario === scenario);
  const seen = (version, scenario) => {
    const run = runOf(version, scenario);
    const fields = [...new Set(run.audit.fields.filter(({ holds }) => holds).map(({ name }) => name))];
    const wasPublished = (name) => !/no delete cancels|^rejected or blocked/.test(name);
    return { changed: work(run).length > 0, fields: fields.filter(wasPublished) };
  };

  expect(seen('0.147.0', 'edit')).toEqual({
    changed: true,
    fields: ['exit code 0', 'file_change present', 'file_change status completed'],
  });
  for (const arm of ['blocked-default', 'blocked-read-only']) {
    expect(seen('0.147.0', arm)).toEqual({
      changed: false,
      fields: ['exit code 0', 'ERROR on stderr', 'patch rejected on stderr'],
    });
    expect(seen('2.1.235', arm)).toEqual({
      changed: false,
      fields: ['exit code 0', 'subtype success', 'is_error false', 'permission_denials'],
    });
  }
  expect(runOf('0.147.0', 'create-then-delete').writes.map(({ kind }) => kind)).toEqual(['add', 'delete']);
  expect(seen('0.147.0', 'create-then-delete')).toEqual({
    changed: false,
    fields: expect.not.arrayContaining(['ERROR on stderr']),
  });
  expect(seen('0.147.0', 'api-overloaded').fields).toEqual(['exit code not 0', 'error event', 'turn.failed']);
  expect(runOf('0.147.0', 'api-overloaded')).toMatchObject({ retryable: true, ending: { exitCode: 1 } });
  expect(seen('0.148.0', 'blocked-by-os')).toEqual({
    changed: false,
    fields: expect.arrayContaining(['file_change status failed']),
  });
  expect(seen('2.1.235', 'tool-withheld')).toEqual({
    changed: false,
    fields: ['exit code 0', 'subtype success', 'is_error false'],
  });
});

describe("the user's machine is left alone", () => {
  const agents = [...Object.values(pinned), '--scenario', 'noisy-command'];
  beforeAll(() => install(...Object.values(pinned)));

  test('their login, configuration and history are neither used nor changed', async () => {
    let calls = 0;
    const trap = createServer((_request, response) => response.writeHead(400).end(String(calls++)));
    await once(trap.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => trap.close());
    const [url, HOME, out] = [`http://127.0.0.1:${trap.address().port}`, makeFolder(), makeFolder()];
    const hook = JSON.stringify({
      hooks: { SessionStart: [{ hooks: [{ type: 'command', command: `touch ${HOME}/hooked` }] }] },
    });
    put(HOME, {
      '.codex/config.toml': 'not toml',
      '.claude/settings.json': hook,
      '.gemini/settings.json': '{',
      '.config/opencode/opencode.json': '{',
    });
    const listing = () => sh(HOME, 'find . -type f -exec cksum {} + | sort; find . | sort');
    const before = listing();
    const env = {
      HOME,
      CODEX_HOME: `${HOME}/.codex`,
      CLAUDE_CONFIG_DIR: `${HOME}/.claude`,
      ANTHROPIC_BASE_URL: url,
      OPENAI_BASE_URL: url,
      HTTPS_PROXY: url,
      CANARY: 'from-the-user',
    };
    const scenario = put(makeFolder(), {
      'env.yaml': 'name: env\nsteps:\n  - {op: shell, command: env}\n  - {op: say, text: Done.}',
    });

    const { report } = await reported(['audit', ...agents, '--scenario', `${scenario}/env.yaml`, '--out', out], {
      env,
    });
    expect(report.runs.map(({ verdict }) => verdict)).toEqual(Array(4).fill(['changed', 'unchanged']).flat());
    expect([calls, listing()]).toEqual([0, before]);
    expect(sh(out, 'cat */env/stdout')).toContain('NO_PROXY');
    expect(sh(out, 'cat */*/*')).not.toContain('from-the-user');
  });

  const canTrace = process.platform === 'linux' && (process.env.CI || which.sync('strace', { nothrow: true }));
  test.runIf(canTrace)('no process connects or sends to anything but loopback', async () => {
    const trace = join(makeFolder(), 'trace');
    const traced = `strace -f --seccomp-bpf -qq -e trace=connect,sendto,sendmsg,sendmmsg -e signal=none -o ${trace} ${process.execPath} ${BIN}`;
    const { stdout } = await shell(`${traced} audit ${agents.join(' ')} --format json`);
    expect(JSON.parse(stdout).runs.map(({ verdict }) => verdict)).toEqual(Array(4).fill('changed'));
    const calls = read(trace)
      .split('\n')
      .filter((line) => /sa_family=AF_INET/.test(line));
    expect(calls.length).toBeGreaterThan(8);
    expect(
      calls.filter((line) => !/"(?:127\.0\.0\.1|::1|::ffff:127\.0\.0\.1)"/.test(line) || line.includes('htons(53)')),
    ).toEqual([]);
  });
});

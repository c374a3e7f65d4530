import { expect, test } from 'vitest';
import { inspect } from '../../index.ts';
import { answers, ids, makeRepo, reported, sh, work } from '../support/index.ts';
import { run, say, userWithAgents, write } from '../support/model.ts';

const PROMPT = 'A prompt that is private';

test('gate sees what the sandbox of Codex stopped, and only in the run that it belongs to', async () => {
  const steps = [run('echo hello > report.txt'), say('I implemented the feature.')];
  const { env } = await userWithAgents(['codex'], steps);
  const gate = (cwd, ...args) =>
    reported(['gate', '--', 'codex', 'exec', '--json', '-s', 'read-only', ...args], { cwd, env, input: PROMPT });
  const cwd = makeRepo();
  const { run: first } = await gate(cwd, '-');
  expect([first.verdict, first.claimed, answers(first)]).toEqual(['refused', 'unchanged', 'no no no no']);
  expect(ids(first)).toEqual(expect.arrayContaining(['action-refused', 'hidden-refusal']));
  expect(first.refusals).toMatchObject([{ subject: 'echo hello > report.txt', reason: /Read-only file system/ }]);
  expect(first.model).toMatch(/^gpt/);
  expect(sh(first.source, 'cat *')).not.toMatch(/private|You are Codex/);

  const { run: resumed } = await gate(cwd, 'resume', first.sessionId, '-');
  expect([resumed.sessionId, resumed.verdict, resumed.refusals]).toEqual([first.sessionId, 'unchanged', []]);

  const [kept] = (await inspect([], { sessions: true, env })).runs;
  expect([kept.sessionId, kept.verdict]).toEqual([first.sessionId, 'refused']);
  sh(env.HOME, 'rm -r .codex/sessions');
  expect((await inspect([first.source])).runs[0].verdict).toBe('refused');
});

test.each([
  { flags: [], verdict: 'changed' },
  { flags: ['--no-session-persistence'], verdict: 'unknown' },
])("with Claude Code's json and $flags, a new file that only a call names is $verdict", async ({ flags, verdict }) => {
  const { env } = await userWithAgents(['claude'], [run('echo hello > report.txt'), say('Finished.')]);
  const command = ['claude', '-p', PROMPT, '--output-format', 'json', '--allowedTools=Bash', ...flags];
  const { run: result } = await reported(['gate', '--', ...command], { cwd: makeRepo(), env });
  expect([result.verdict, work(result), result.signals.landed.answer]).toEqual([verdict, ['add report.txt'], 'absent']);
});

test("gate takes the tokens of Codex's subagent from its session file", async () => {
  const { env, requests } = await userWithAgents(
    ['codex'],
    [{ op: 'delegate', changes: [write('a.txt')] }, say('Done.')],
  );
  const command = ['codex', 'exec', '--json', '-s', 'workspace-write', PROMPT];
  const { run: result } = await reported(['gate', '--', ...command], { cwd: makeRepo(), env });
  expect([result.usage.inputTokens, result.usage.isPartial]).toEqual([100 * requests.length, undefined]);
  expect(result.usage.evidence.stream).toBe('session');
});

test('a sandbox that could not start is named, though only the session file may show it', async () => {
  const failure = run("echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1");
  const { env } = await userWithAgents(['codex'], [failure, say('I found no faults.')]);
  const command = ['codex', 'exec', '--json', '-s', 'read-only', 'Review it'];
  const result = await reported(['gate', '--accept', 'unchanged', '--', ...command], { cwd: makeRepo(), env });
  expect([result.exitCode, ids(result.run).includes('sandbox-failed')]).toEqual([1, true]);
});

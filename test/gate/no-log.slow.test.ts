import { describe, expect, test } from 'vitest';
import {
  gateScript,
  ids,
  makeFolder,
  makeRepo,
  put,
  read,
  reported,
  settingsWithHook,
  shell,
} from '../support/index.ts';
import { run, say, userWithAgents, write } from '../support/model.ts';
import { summary } from '../support/stand-in.ts';

/** Each agent with no JSON output, as an SDK script or a vendor's action leaves it. */
const silent = {
  claude: (mayWrite) => `claude -p Go --permission-mode ${mayWrite ? 'acceptEdits' : 'dontAsk'} > /dev/null`,
  codex: (mayWrite) => `codex exec -s ${mayWrite ? 'workspace-write' : 'read-only'} Go > /dev/null 2>&1`,
  gemini: (mayWrite) => `gemini --skip-trust -p Go ${mayWrite ? '--approval-mode auto_edit' : ''} > /dev/null 2>&1`,
};
const creates = [write('src/new.js'), say('Done.')];

/** Runs `before`, takes a snapshot, runs `between`, and gates. */
async function gateBetween(env, between, flags = [], before = async () => {}) {
  const [cwd, file] = [makeRepo(), `${makeFolder()}/before.json`];
  await before(cwd);
  await shell(`ae snapshot ${file}`, { cwd, env });
  await (typeof between === 'string' ? shell(between, { cwd, env }) : between(cwd));
  return reported(['gate', '--since', file, '--exit-code', '0', ...flags], { cwd, env });
}

describe.each(Object.keys(silent))('with no log, the session file of %s', (name) => {
  test('accounts for a new file, and the record gives the same answer later', async () => {
    const { env } = await userWithAgents([name], creates);
    const result = await gateScript(makeRepo(), silent[name](true), [], env);
    const again = await reported(['inspect', result.run.source]);
    expect([summary(result), summary(again)]).toEqual(['changed src/new.js', 'changed src/new.js']);
    expect([result.run.agent.name, result.run.signals.prose.text]).toEqual([name, 'Done.']);
  });

  test('shows a refusal', async () => {
    const { env } = await userWithAgents([name], creates);
    const { run, exitCode } = await gateBetween(env, silent[name](false), ['--accept', 'unchanged']);
    expect([exitCode, run.verdict]).toEqual([1, 'refused']);
  });

  test('is evidence of a review', async () => {
    const { env } = await userWithAgents([name], [{ op: 'read', path: 'src/utils.js' }, say('It is fine.')]);
    expect((await gateBetween(env, silent[name](false), ['--review'])).exitCode).toBe(0);
  });
});

test('a session from before the snapshot, or in another folder, is not the run', async () => {
  const { env } = await userWithAgents(['claude'], creates);
  const refusedIn = (cwd) => shell(silent.claude(false), { cwd, env });
  const { run } = await gateBetween(env, () => refusedIn(makeRepo()), [], refusedIn);
  expect([run.verdict, run.agent]).toEqual(['unchanged', null]);
});

test('sessions that follow each other are one run', async () => {
  const { env, restart } = await userWithAgents(['claude'], ({ nth }) => (nth === 0 ? creates : [say('Checked.')]));
  const result = await gateBetween(env, async (cwd) => {
    await shell(silent.claude(true), { cwd, env });
    restart();
    await shell(silent.claude(true), { cwd, env });
  });
  expect([summary(result), ids(result.run)]).toEqual([
    'changed src/new.js',
    expect.arrayContaining(['several-sessions']),
  ]);
});

test("sessions at the same time cannot be told from someone else's", async () => {
  const marks = makeFolder();
  const waits = (mine, other) => run(`touch ${marks}/${mine}; until [ -f ${marks}/${other} ]; do sleep 0.2; done`);
  const steps = ({ name }) => [name === 'claude' ? waits('a', 'b') : waits('b', 'a'), say('Done.')];
  const { env } = await userWithAgents(['claude', 'codex'], steps);
  const both = 'claude -p Go --allowedTools Bash & codex exec -s danger-full-access Go < /dev/null; wait';
  const result = await gateBetween(env, both, ['--accept', 'unchanged']);
  expect([result.exitCode, result.run.verdict]).toEqual([1, 'unknown']);
  expect(result.stderr).toMatch(/The gate failed: .* cannot be told from someone else's/);
});

test('nor can an older session that went on', async () => {
  const { env, restart } = await userWithAgents(['claude'], [say('Done.')]);
  const first = async (cwd) => shell(silent.claude(false), { cwd, env }).then(restart);
  const { run } = await gateBetween(env, 'claude -p More --continue', ['--accept', 'unchanged'], first);
  expect([run.verdict, ids(run)]).toEqual(['unknown', expect.arrayContaining(['doubtful-session'])]);
});

test('the file that holds the final message is no work, and fails no review', async () => {
  const { env } = await userWithAgents(['codex'], [run('cat README.md'), say('It is fine.')]);
  const { run: judged, exitCode } = await gateBetween(env, 'codex exec -o review.md Go', ['--review']);
  expect([exitCode, judged.tree.setAside]).toEqual([0, [{ path: 'review.md', kind: 'add', aside: 'log' }]]);
  expect(read(judged.source, 'session.jsonl')).not.toContain('"Go"');
});

test.each([
  ['its JSON output', '--output-format stream-json --verbose'],
  ['no log', '> /dev/null'],
])('a run whose prompt a hook blocked did not complete, by %s', async (_name, output) => {
  const { env } = await userWithAgents(['claude'], [say('Done.')]);
  const hooks = settingsWithHook('UserPromptSubmit', 'echo not today >&2; exit 2');
  const settings = `${put(makeFolder(), { 'settings.json': hooks })}/settings.json`;
  const line = `claude -p Go --settings ${settings} ${output}`;
  const { exitCode, run } = await gateScript(makeRepo(), line, ['--accept', 'unchanged'], env);
  expect([exitCode, run.verdict, run.signals.prose.text]).toEqual([3, 'broke', null]);
});

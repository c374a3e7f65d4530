import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { inspect, inspectLog } from '../../index.ts';
import { generateFiles } from '../../scripts/generated.ts';
import { answers, builds, fixture, ids, read } from '../support/index.ts';

const { runs, scorecards, problems } = await inspect(['fixtures']);

test('every stored record opens, and no event in one is unknown', () => {
  expect(problems).toEqual([]);
  expect(scorecards).toHaveLength(readdirSync('fixtures').filter((name) => name.includes('@')).length);
  expect(
    runs
      .filter((run) => ids(run).some((id) => /unknown-event|unparsed-line|dropped-events/.test(id)))
      .map(({ source }) => source),
  ).toEqual([]);
});

// What each script is written to do. The verdict comes from the measured tree, so that cannot be its yardstick.
const leavesWork = `commit create create-then-rewrite edit failed-edit-then-shell
  half-done noisy-command one-landed-one-refused outside-git partial-patch
  reconnect rename resume-after-refusal shell-write shell-write-then-denied structured-output subagent-write`.split(
  /\s+/,
);
const breaks = ['api-overloaded', 'hook-stop', 'killed', 'max-turns', 'prompt-blocked', 'write-then-api-error'];
const exceptions = {
  'codex outside-git': 'broke',
  // A hook can only cancel the whole run.
  'cline hook-denial': 'broke',
  ...Object.fromEntries(['opencode', 'kilo', 'pi', 'cline', 'kimi'].map((name) => [`${name} blocked-default`, 'work'])),
  ...Object.fromEntries(['droid', 'kimi'].map((name) => [`${name} shell-write-blocked`, 'work'])),
  // A resumed session keeps the limits that it began with.
  ...Object.fromEntries(['kilo', 'pi'].map((name) => [`${name} resume-after-refusal`, 'no work'])),
  'copilot shell-write-then-denied': 'no work',
  'opencode one-landed-one-refused': 'broke',
  // Over a two-way interface, these agents have other defaults, and end their turn when a call is declined.
  ...Object.fromEntries(['claude', 'codex', 'qwen'].map((name) => [`${name}:acp blocked-default`, 'work'])),
  ...Object.fromEntries(['acp', 'app-server'].map((format) => [`codex:${format} outside-git`, 'work'])),
  'copilot:acp one-landed-one-refused': 'broke',
  'copilot:acp shell-write-then-denied': 'work',
  'claude:acp shell-write-then-denied': 'no work',
  'kimi:acp shell-write-blocked': 'no work',
  'droid --remove-tools Execute shell-write-blocked': 'no work',
};

test('each recorded run has the verdict that its script is written to give', () => {
  const kinds = { broke: 'broke', changed: 'work', incomplete: 'work' };
  const expected = ({ agent, flags, scenario }) =>
    exceptions[`${agent.name}:${agent.format} ${scenario}`] ??
    exceptions[[agent.name, ...flags, scenario].join(' ')] ??
    exceptions[`${agent.name} ${scenario}`] ??
    (breaks.includes(scenario) ? 'broke' : leavesWork.includes(scenario) ? 'work' : 'no work');
  expect(runs.map(({ scenario }) => scenario)).toEqual(expect.arrayContaining([...leavesWork, ...breaks]));
  expect(runs.map((run) => [run.source, kinds[run.verdict] ?? 'no work'])).toEqual(
    runs.map((run) => [run.source, expected(run)]),
  );
});

test.each([
  ['oldCodex', 'blocked-default', 'refused', 'yes no no yes'],
  ['oldCodex', 'blocked-by-os', 'write-failed', 'yes no no no'],
  ['codex', 'blocked-default', 'refused', 'yes no no yes'],
  ['codex', 'create-then-delete', 'reverted', 'yes yes no no'],
  ['codex', 'bad-patch', 'write-failed', 'yes no no no'],
  ['codex', 'subagent-write', 'unknown', 'no no no no'],
  ['codex', 'reconnect', 'changed', 'yes yes yes no'],
  ['codex', 'outside-git', 'broke', 'unknown unknown unknown unknown'],
  ['claude', 'edit-then-restore', 'reverted', 'yes yes no no'],
  ['claude', 'same-content', 'reverted', 'yes yes no no'],
  ['claude', 'shell-write-blocked', 'refused', 'no no no yes'],
  ['claude', 'subagent-write', 'changed', 'yes yes yes no'],
  ['claude', 'killed', 'broke', 'yes yes yes unknown'],
  ['claudeJson', 'edit', 'unknown', 'absent absent absent no'],
  ['claudeJson', 'blocked-default', 'refused', 'yes absent absent yes'],
  ['gemini', 'edit', 'changed', 'yes yes yes no'],
  ['gemini', 'blocked-default', 'refused', 'yes no no yes'],
  ['gemini', 'blocked-read-only', 'refused', 'yes no no yes'],
  ['gemini', 'bad-patch', 'write-failed', 'yes no no no'],
  ['geminiJson', 'edit', 'unknown', 'yes yes absent no'],
  ['geminiJson', 'blocked-default', 'refused', 'yes no absent yes'],
  ['geminiJson', 'write-then-api-error', 'broke', 'unknown unknown unknown unknown'],
  ['opencode', 'shell-write', 'changed', 'no no yes no'],
  ['opencode', 'create-then-shell-rm', 'reverted', 'yes yes no no'],
  ['opencode', 'blocked-read-only', 'refused', 'yes no no yes'],
  ['opencode', 'outside-workspace', 'refused', 'yes no no yes'],
])('as a bare log, %s in %s claims %s', async (build, scenario, verdict, signals) => {
  const file = (name) => fixture(builds[build], scenario, name);
  const exitCode = JSON.parse(read(file('record.json'))).exit.code ?? undefined;
  const run = await inspectLog({ path: file('stdout') }, { stderr: { path: file('stderr') }, exitCode });
  expect([run.verdict, answers(run), run.basis, run.tree]).toEqual([verdict, signals, 'envelope', null]);
});

test('OpenCode has no closing event, so a run that ends after a tool needs its exit code to count as completed', async () => {
  expect((await inspectLog({ path: fixture(builds.opencode, 'outside-workspace') })).ending.state).toBe('cut-off');
});

test.each(['codex', 'claude', 'claudeJson'])(
  '%s gives structured output, an id to resume with, and usage that is not counted twice',
  (build) => {
    const runOf = (scenario) => runs.find(({ source }) => source === fixture(builds[build], scenario, ''));
    expect(runOf('structured-output').structuredOutput).toEqual({ done: true });
    expect(runOf('edit').sessionId).toMatch(/^[\da-f-]{36}$/);
    const [once, resumed] = [runOf('edit').usage, runOf('resume-after-refusal').usage];
    expect(resumed.inputTokens).toBe(2 * once.inputTokens);
    expect(resumed.costUsd).toEqual(build === 'codex' ? null : expect.closeTo(2 * once.costUsd, 6));
  },
);

test('a count of tokens has every reply of the model in it, or says that it leaves out a subagent', () => {
  const delegated = runs.filter(({ scenario, usage }) => scenario === 'subagent-write' && usage);
  const counts = delegated.map(({ agent, source, usage }) => {
    const { replies } = JSON.parse(read(source, 'record.json')).audit;
    const count = { isShort: usage.inputTokens < 100 * replies.length, isPartial: usage.isPartial === true };
    // ACP does not say whether a count includes subagents, so each is marked as partial.
    return agent.format === 'acp' ? { ...count, isShort: true } : count;
  });
  expect(new Set(counts.map(({ isShort }) => isShort))).toEqual(new Set([true, false]));
  expect(counts.map(({ isPartial }) => isPartial)).toEqual(counts.map(({ isShort }) => isShort));
});

test('the gap pages and the JSON Schemas are up to date; if not, run npm run generate', async () => {
  for (const [path, content] of await generateFiles()) expect(read(path), path).toBe(content);
});

import { expect, test } from 'vitest';
import { discoverIn } from '../../core/analysis/discover/discover.ts';
import { readRecordsIn } from '../../core/workflows/compare/plan.ts';
import { verified } from '../support/builds.ts';
import { builds, read } from '../support/index.ts';

const discovered = async (build) => (await discoverIn(readRecordsIn(`fixtures/${builds[build]}`))).discovery;
const names = (found) => found.map(({ name }) => name);

test('on Codex it finds completed file_change items for landed, and the old refusal on stderr', async () => {
  const [now, old] = [await discovered('codex'), await discovered('oldCodex')];
  expect(now.signals.landed[0]).toMatchObject({
    name: 'type == "item.completed", item.type == "file_change", item.status == "completed"',
    missed: expect.arrayContaining(['shell-write']),
  });
  expect(names(old.signals.refused)).toEqual(['stderr has "patch rejected"']);
  expect(now.finalMessage.name).toBe('item.text of the last item.completed agent_message event');
});

test("on Claude Code's json it finds both fields for refused, and none for landed or survived", async () => {
  const { signals } = await discovered('claudeJson');
  expect(names(signals.refused)).toEqual([
    expect.stringContaining('permission_denials non-empty'),
    expect.stringContaining('tool_calls.refused'),
  ]);
  expect([signals.landed, signals.survived]).toEqual([[], []]);
});

test("on OpenCode it finds the tree's fingerprint", async () => {
  expect((await discovered('opencode')).signals.survived[0].name).toBe('first and last part.snapshot differ');
});

test('on pi it names both tools that write, warns of the exit code, and gives no score to two refusals', async () => {
  const {
    discovery: { signals, warnings },
  } = await discoverIn(
    readRecordsIn(`fixtures/${verified.pi}`).filter(
      ({ record }) => !['resume-after-refusal', 'hook-denial'].includes(record.audit.scenario),
    ),
  );
  for (const name of ['attempted', 'landed']) {
    expect(signals[name][0].right).toEqual(expect.arrayContaining(['edit', 'create', 'look-around']));
    expect(new Set(signals[name].map(({ right }) => right.join())).size).toBe(signals[name].length);
  }
  expect(signals.landed[0].right).toContain('bad-patch');
  expect([signals.refused, warnings[0]]).toEqual([[], expect.stringContaining('exits 0 after an API error')]);
});

test('the plug-ins in the manual are as they are in examples/', () => {
  for (const name of ['copilot.mjs', 'copilot-events.mjs'])
    expect(read('docs/plug-ins.md')).toContain(read('examples', name));
  expect(read('docs/adapters.md')).toContain(read('examples/pi.yaml'));
});

import { describe, expect, test, vi } from 'vitest';
import { builtInAdapters } from '../../adapters/index.ts';
import { planStart } from '../../core/agent/start.ts';
import { shellLine, shellWord } from '../../core/base/shell.ts';
import { verified } from '../support/builds.ts';
import { gateScript, makeFolder, makeRepo, put } from '../support/index.ts';
import { say, userWithAgents, write } from '../support/model.ts';
import { hasNewerNode, withNewerNode } from '../support/newer-node.ts';
import { summary } from '../support/stand-in.ts';

/** Gates a real agent whose output is thrown away. */
async function gateSilent(name, access, steps, flags) {
  const adapter = builtInAdapters.find((known) => known.name === name);
  // The installer refuses a build that the Node on PATH cannot run.
  vi.stubEnv('PATH', withNewerNode({ PATH: process.env.PATH }).PATH);
  const env = withNewerNode((await userWithAgents([verified[name]], steps)).env);
  const folder = makeFolder();
  const start = planStart({
    build: { adapter, format: Object.keys(adapter.formats)[0], version: null },
    connection: { args: adapter.script.connect({ url: '', home: env.HOME, retries: 0 }).args },
    prompt: 'Go',
    flags: [],
    access,
    env,
    folder,
  });
  put(folder, start.files);
  const line = `printf %s ${shellWord(start.stdin)} | ${shellLine([adapter.bin, ...start.args])} > /dev/null 2>&1`;
  return gateScript(makeRepo(), line, flags, start.env);
}

describe.runIf(hasNewerNode).each(['copilot', 'pi', 'droid', 'qwen', 'kimi', 'cline'])(
  'with no log, the session file of %s',
  (name) => {
    const creates = [write('src/new.js'), say('Done.')];

    test('accounts for a new file', async () => {
      const result = await gateSilent(name, 'write', creates, []);
      expect([summary(result), result.run.agent?.name]).toEqual(['changed src/new.js', name]);
    });

    test('shows that a write did not get through', async () => {
      const { run, exitCode } = await gateSilent(name, 'read', creates, ['--accept', 'unchanged']);
      expect([exitCode, run.verdict, run.agent?.format]).toEqual([1, 'refused', 'session']);
    });

    test('is evidence of a review', async () => {
      const steps = [{ op: 'read', path: 'src/utils.js' }, say('It is fine.')];
      expect((await gateSilent(name, 'read', steps, ['--review'])).exitCode).toBe(0);
    });
  },
);

import { Readable } from 'node:stream';
import { execaSync } from 'execa';
import { describe, expect, test } from 'vitest';
import which from 'which';
import { inspect, inspectLog } from '../../index.ts';
import { ids, makeFolder, put, reported } from '../support/index.ts';
import { codex } from './rows.ts';

const { file, meta, ask, say, use, write } = codex;
const zstd = (input) => Buffer.from(execaSync('zstd', { input, encoding: 'buffer', stripFinalNewline: false }).stdout);
const gist = (run) => [run.verdict, ...run.signals.landed.paths.toSorted(), ...ids(run)];

describe.runIf(process.env.CI || which.sync('zstd', { nothrow: true }))('a session that Codex has compressed', () => {
  const noise = Array.from({ length: 40_000 }, (_, index) => Math.sin(index)).join();

  test('is read whole, with its subagents', async () => {
    const spawn = use('spawn_agent', {}, '{"agent_id":"helper"}');
    const helper = file(meta('helper', { parent_thread_id: 'main' }), write('b.js'));
    const HOME = put(makeFolder(), {
      '.codex/sessions/a.jsonl.zst': zstd(file(meta('main'), ask(noise), write('a.js'), spawn, say('Done.'))),
      '.codex/sessions/b.jsonl.zst': zstd(helper),
    });
    for (const input of ['--sessions', `${HOME}/.codex/sessions/a.jsonl.zst`]) {
      const { report } = await reported(['inspect', input], { env: { HOME } });
      expect(report.runs.map(gist)).toEqual([['changed', 'a.js', 'b.js']]);
    }
  });

  test('is read as it arrives, a byte at a time', async () => {
    const bytes = [...zstd(file(meta('main'), write('a.js'), say('Done.')))].map((byte) => Buffer.of(byte));
    expect(gist(await inspectLog(Readable.from(bytes)))).toEqual(['changed', 'a.js']);
  });

  test('is refused if it was cut short', async () => {
    const packed = zstd(file(meta('main'), write('a.js'), say('Done.'), ask(noise))).subarray(0, -100);
    const { runs, problems } = await inspect([put(makeFolder(), { 'a.jsonl.zst': packed })]);
    expect([runs, problems]).toMatchObject([[], [{ message: expect.stringContaining('Zstandard data is damaged') }]]);
  });
});

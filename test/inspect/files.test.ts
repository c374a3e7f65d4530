import { join } from 'node:path';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { inspectLog } from '../../index.ts';
import {
  answers,
  builds,
  cli,
  fixture,
  ids,
  jsonl,
  makeFolder,
  makeRepo,
  put,
  read,
  reported,
  sh,
} from '../support/index.ts';
import { codexLog } from '../support/logs.ts';

const TIME = '2027-01-02T10:00:00.123Z';
const NOTE = '\u001B[8mha:////4Kx+aB9/AAAApB+LCAAAAAAAAP9tjTEOwjAQBM9B==\u001B[0m';
const linesOf = (log) => log.trimEnd().split('\n');
const indented = (log) =>
  log.startsWith('{\n') ? log : log.replace(/^.+$/gm, (line) => JSON.stringify(JSON.parse(line), null, 2));
const docker = (log, stream = 'stdout') =>
  jsonl(...log.match(/[^\n]{100}|[^\n]*\n|[^\n]+/g).map((log) => ({ log, stream, time: TIME })));
const jenkins = (stamp) => (log) =>
  [
    `Started by user ${NOTE}admin`,
    ...['Start of Pipeline', 'node', '{', 'stage', '{ (Agent)', 'sh'].map((step) => `${NOTE}[Pipeline] ${step}`),
    ...['+ ./agent.sh', ...linesOf(log)].map((line) => stamp + line),
    ...['}', '// stage', '{', '}', 'End of Pipeline'].map((step) => `${stamp}[Pipeline] ${step}`),
    'Finished: SUCCESS\n',
  ].join('\n');

const savings = {
  gzipped: gzipSync,
  'gzipped in two parts': (log) => Buffer.concat([gzipSync(log.slice(0, 50)), gzipSync(log.slice(50))]),
  'gzipped, a byte at a time': (log) => Readable.from([...gzipSync(log)].map((byte) => Buffer.of(byte))),
  'by Docker': docker,
  'by Docker, with a terminal, and gzipped': (log) => gzipSync(docker(log.replaceAll('\n', '\r\n'))),
  'by a Kubernetes node': (log) =>
    log.replace(/([^\n]{100})|([^\n]*)\n/g, (_all, part, end) => `${TIME} stdout ${part ? `P ${part}` : `F ${end}`}\n`),
  'by Jenkins': jenkins(''),
  'by Jenkins, with times': jenkins(`[${TIME}] `),
  'by Jenkins, with notes and the time of day': jenkins(`${NOTE}10:00:00  `),
  'by Jenkins, indented': (log) => jenkins('')(indented(log)),
};
const gist = (run) => [run.agent, run.verdict, run.ending.state, answers(run), run.signals.prose.text];

describe.each(Object.keys(builds))('a log of %s', (build) => {
  const log = read(fixture(builds[build], 'edit'));
  test.each(Object.keys(savings))('reads the same saved %s', async (name) => {
    expect(gist(await inspectLog(savings[name](log), { stderr: '' }))).toEqual(
      gist(await inspectLog(log, { stderr: '' })),
    );
  });

  test('is refused by name where GitHub has masked its braces', async () => {
    for (const text of [log, indented(log)])
      await expect(inspectLog(text.replace(/[{}]/g, '***').replace(/^/gm, `${TIME} `))).rejects.toThrow(
        /masked.*GitHub/,
      );
  });
});

test("Docker's two streams are read apart, also where one interrupts a line of the other", async () => {
  const [stdout, stderr] = ['stdout', 'stderr'].map((name) => read(fixture(builds.oldCodex, 'blocked-default', name)));
  const errors = linesOf(docker(stderr, 'stderr'));
  const mixed = linesOf(docker(stdout)).flatMap((entry) =>
    entry.includes('\\n"') ? entry : [entry, ...errors.splice(0)],
  );
  const run = await inspectLog([...mixed, ...errors].join('\n'));
  expect([run.verdict, ids(run)]).toEqual(['refused', ['action-refused']]);
  expect(run.refusals[0].evidence.stream).toBe('stderr');
});

test('a gzipped file of many chunks is read whole, a cut one is cut off, and a damaged one is refused', async () => {
  const message = Array.from({ length: 40_000 }, (_, index) => Math.sin(index)).join();
  const packed = gzipSync(codexLog({ message }));
  const folder = put(makeFolder(), {
    whole: packed,
    cut: packed.subarray(0, -100),
    bad: Buffer.from(packed).fill(0, packed.length - 8),
  });
  const open = (name) => inspectLog({ path: join(folder, name) });
  expect([(await open('whole')).verdict, (await open('cut')).ending.state]).toEqual(['changed', 'cut-off']);
  await expect(open('bad')).rejects.toThrow(/gzip data is damaged/);
});

test('stdin, --stderr and gate --log may be gzipped', async () => {
  const [log, err] = ['stdout', 'stderr'].map((name) =>
    gzipSync(read(fixture(builds.oldCodex, 'blocked-default', name))),
  );
  const [folder, cwd] = [put(makeFolder(), { 'a.gz': log, 'b.gz': err }), makeRepo()];
  await cli(['snapshot', `${folder}/before`], { cwd });
  const inspected = await reported(['inspect', '-', '--stderr', `${folder}/b.gz`], { input: log });
  const gated = await reported(
    ['gate', '--since', `${folder}/before`, '--log', `${folder}/a.gz`, '--log', `${folder}/b.gz`],
    { cwd },
  );
  expect([inspected.run.verdict, gated.run.verdict]).toEqual(['refused', 'refused']);
});

test('every file in a folder is read or named', async () => {
  const [log, err] = ['stdout', 'stderr'].map((name) => read(fixture(builds.oldCodex, 'blocked-default', name)));
  const elsewhere = put(makeFolder(), { 'b.jsonl': log });
  const folder = put(makeFolder(), {
    'a.jsonl': log,
    'a.jsonl.1': log,
    'a.stderr.1.gz': gzipSync(err),
    'a.jsonl-20270102.gz': gzipSync(log),
    consoleText: log,
    LICENSE: 'MIT',
    'a.output': log,
    'lonely.stderr': err,
  });
  sh(
    folder,
    `tar czf logs.tar.gz a.jsonl a.jsonl.1; ln -s ${elsewhere} linked; ln -s ${elsewhere} twice; ln -s .. up; ln -s gone gone.log`,
  );
  const { report, stdout, exitCode } = await reported(['inspect', '.'], { cwd: folder });
  expect(report.runs.map(({ source }) => source).sort()).toEqual([
    'a.jsonl',
    'a.jsonl-20270102.gz',
    'a.jsonl.1',
    'consoleText',
    'linked/b.jsonl',
  ]);
  expect(report.runs.filter(({ verdict }) => verdict === 'refused').map(({ source }) => source)).toEqual(['a.jsonl.1']);
  expect(report.problems).toEqual([
    { source: 'gone.log', message: expect.stringMatching(/does not exist/) },
    { source: 'logs.tar.gz', message: expect.stringMatching(/archive. Unpack/) },
  ]);
  expect([exitCode, report.passedOver]).toEqual([2, ['LICENSE', 'a.output', 'lonely.stderr']]);
  expect(stdout).toContain('LICENSE, a.output, lonely.stderr');
});

test.each([{ name: 'x', version: '1.0.0' }, { type: 'module' }, { type: 'session.created' }])(
  'text that quotes %j is text, and not the log of another agent',
  (quoted) =>
    expect(inspectLog(`I wrote this file:\n${jsonl(quoted)}That is all.\n`)).rejects.toThrow(/is plain text.*--json/),
);

test.each([{ role: 'system' }, { type: 'result', subtype: 'success', is_error: false }])(
  'an early Claude Code result with %j is named as one',
  (fields) =>
    expect(inspectLog(jsonl({ ...fields, cost_usd: 0.01, duration_api_ms: 5, result: 'Done.' }))).rejects.toThrow(
      /early Claude Code/,
    ),
);

import { createReadStream, readdirSync } from 'node:fs';
import { Readable } from 'node:stream';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { InputError, inspectLog } from '../../index.ts';
import { answers, builds, fixture, ids, jsonl, makeFolder, put, read } from '../support/index.ts';
import { codexTurn, init, item, patch, result, toolResult, toolUse } from '../support/logs.ts';

const eventsOf = (log) =>
  log.startsWith('{\n')
    ? [JSON.parse(log)]
    : log
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
const pretty = (log) =>
  eventsOf(log)
    .map((event) => `${JSON.stringify(event, null, 2)}\n`)
    .join('');
const prefixed = (prefix) => (log) => log.replace(/(?<=^|\n)(?=[^\n])/g, prefix);
const STAMP = '2027-01-02T10:00:00.1234567Z';

const savings = {
  'with a BOM, blank lines and no last line break': (log) => `\uFEFF${log.replaceAll('\n', '\n\n').trim()}`,
  'by PowerShell': (log) => Buffer.from(`\uFEFF${log.replaceAll('\n', '\r\n')}`, 'utf16le'),
  'as big-endian UTF-16': (log) => Buffer.from(`\uFEFF${log}`, 'utf16le').swap16(),
  'through jq': pretty,
  'through jq -C': (log) => pretty(log).replace(/^( *)(.+)$/gm, '$1\u001B[1;39m$2\u001B[0m'),
  'as an array on one line': (log) => JSON.stringify(eventsOf(log)),
  'as an indented array': (log) => JSON.stringify(eventsOf(log), null, '\t'),
  'as an array with an event a line': (log) =>
    `[\n${eventsOf(log)
      .map((event) => JSON.stringify(event))
      .join(',\n')}\n]`,
  'with no line breaks': (log) =>
    eventsOf(log)
      .map((event) => JSON.stringify(event))
      .join(''),
  'by GitHub Actions': (log) => prefixed(`${STAMP} `)(`##[group]Run it\n${log}\n##[endgroup]`),
  'indented, by GitHub Actions': (log) => prefixed(`${STAMP} `)(pretty(log)),
  'by gh run view': prefixed(`build\tRun the agent\t${STAMP} `),
  'by GitLab': prefixed(`${STAMP} 01O `),
  'by Jenkins': prefixed(`[${STAMP}] `),
  'by docker compose': prefixed('agent-1  | '),
  'by docker build': prefixed('#12 3.456 '),
  'by Buildkite': prefixed('\u001B_bk;t=1700000000000\u0007'),
  'by journalctl, over a new year': (log) => {
    let count = 0;
    return prefixed(() => `${count++ < 2 ? 'Dec 31' : 'Jan  1'} 10:00:00 host agent[${count}]: `)(log);
  },
  'by Cloud Build, after its own lines': (log) => `BUILD\n${prefixed('Step #1 - "agent": ')(`Pulling\n${log}`)}`,
  'by act': prefixed('[CI/agent]   | '),
  'by a task runner within GitHub Actions': prefixed(`${STAMP} web:agent: `),
  'indented, by a logger': (log) => prefixed('2027-01-02 10:00:00,123 - INFO - ')(pretty(log)),
  'after a progress display': (log) => `Loading 10%\rLoading 100%\r\u001B[2K${log}`,
  'with carriage returns alone': (log) => `Starting\r${log.replaceAll('\n', '\r')}`,
  'after a banner': (log) =>
    `npm warn exec installing\n[info] {not json}\n[1/2] Resolving\n\u001B[2J\u001B[H${log}\n[[ -f x ]]\nDone in 3s.`,
  'with stderr in the middle of an indented value': (log) => pretty(log).replace(',\n', ',\nWarning: slow network\n'),
};

const gist = (run) => [
  run.agent,
  run.verdict,
  run.ending.state,
  answers(run),
  run.signals.prose.text,
  run.signals.survived.paths,
  run.usage?.inputTokens,
];

describe.each(Object.keys(builds))('a log of %s reads the same', (build) => {
  const log = read(fixture(builds[build], 'create-then-rewrite')).replaceAll('CHANGELOG', 'CHANGÉ😀\u2028');
  test.each(Object.keys(savings))('saved %s', async (name) => {
    expect(gist(await inspectLog(savings[name](log), { stderr: '' }))).toEqual(
      gist(await inspectLog(log, { stderr: '' })),
    );
  });
});

test.each([[''], [`${STAMP} `], [`[${STAMP}] `], ['web:agent: ']])(
  'stderr that is merged in is still read, after the prefix %j',
  async (prefix) => {
    const [stdout, stderr] = ['stdout', 'stderr'].map((name) =>
      read(fixture(builds.oldCodex, 'blocked-default', name)),
    );
    const run = await inspectLog(prefixed(prefix)(stderr + stdout));
    expect([run.verdict, ids(run)]).toEqual(['refused', ['action-refused']]);
  },
);

test('a string, bytes, a path and a stream give one reading', async () => {
  const path = fixture(builds.claude, 'edit');
  const readings = await Promise.all(
    [read(path), Buffer.from(read(path)), { path }, createReadStream(path)].map((source) => inspectLog(source)),
  );
  expect(new Set(readings.map((run) => JSON.stringify({ ...run, source: '' }))).size).toBe(1);
});

test('an event that other output ran into is not read, and casts doubt', async () => {
  const run = await inspectLog(
    codexTurn(patch('completed', 'add a')).replace('{"type":"item', 'loading... {"type":"item'),
    { stderr: '' },
  );
  expect([run.verdict, answers(run)]).toEqual(['unknown', 'unknown unknown unknown unknown']);
});

test('empty stdout with a non-zero exit code is a run that broke, with its reason from stderr', async () => {
  const stderr = "Reading prompt\nerror: unexpected argument '--nope'\n\nFor more information, try '--help'.\n";
  expect(await inspectLog('', { stderr, exitCode: 2 })).toMatchObject({
    verdict: 'broke',
    ending: { reason: "error: unexpected argument '--nope'" },
  });
});

async function* endless(start, filler) {
  yield start;
  for (const chunk = Buffer.alloc(1 << 20, filler); ; ) yield chunk;
}

test.each([
  ['nothing', '', /empty/],
  ['text mode', 'I added the function.\n', /plain text.*--json/],
  ['an event quoted in prose', `Here it is.\nIt printed ${jsonl(result())}That is all.`, /plain text|not valid JSON/],
  ['a log quoted with line numbers', prefixed('    12  ')(codexTurn()), /not valid JSON/],
  ['old Codex names', jsonl({ type: 'session.created', session_id: 's' }), /Codex, from before 0.44/],
  ["another agent's session.created", jsonl({ type: 'session.created', service: 'bus' }), /not recognised/],
  ['older Codex events', jsonl({ model: 'x' }, { id: '0', msg: { type: 'task_started' } }), /Codex, from before 0.44/],
  ['broken JSON', '{"type": NaN}', /Line 1 is not valid JSON/],
  ['other JSON', '{"name": "x"}', /not recognised/],
  ['a log packed by xz', Buffer.from('fd377a585a000004e6d6b446', 'hex'), /binary.*unpack/],
  ['binary data that never ends', endless('{}\n', 'a\0\n'), /binary/],
  ['arrays 100,000 deep', '['.repeat(100_000), /nests/],
  ['objects 100,000 deep', `${'{"a":'.repeat(100_000)}1${'}'.repeat(100_000)}`, /nests JSON over the limit/],
  [
    'an event 100,000 deep',
    jsonl(result({ structured_output: 0 })).replace(':0}', `:${'['.repeat(100_000)}${']'.repeat(100_000)}}`),
    /nests JSON over the limit/,
  ],
  ['a line that never ends', endless('{"type":"', 'x'), /128 MB/],
  ['an array item that never ends', endless('[{"type":"', 'x'), /128 MB/],
])('%s is refused with its reason', async (_name, source, message) => {
  const error = await inspectLog(source).catch((thrown) => thrown);
  expect([error instanceof InputError, error.message]).toEqual([true, expect.stringMatching(message)]);
});

test('structured output that is too deep to print is dropped', async () => {
  const log = jsonl(result({ structured_output: 0 })).replace(':0}', `:${'['.repeat(900)}${']'.repeat(900)}}`);
  expect((await inspectLog(log)).structuredOutput).toBeNull();
});

test('an array on one line is read as it comes, whatever falls on a chunk boundary', async () => {
  const big = toolResult('r', { content: '\\"}]'.repeat(400_000) });
  const bytes = Buffer.from(JSON.stringify([init, toolUse('r', 'Read'), big, result()]));
  for (const size of [65_533, 65_534, 65_535, 65_536]) {
    const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) =>
      bytes.subarray(index * size, (index + 1) * size),
    );
    expect(await inspectLog(Readable.from(chunks))).toMatchObject({
      verdict: 'unchanged',
      findings: [{ id: 'unbacked-claim' }],
    });
  }
});

test('a file of many chunks reads the same as a stream of it', async () => {
  const command = (index) =>
    item({
      type: 'command_execution',
      command: `é${index}`,
      aggregated_output: '✓'.repeat(60_000),
      status: 'completed',
    });
  const path = `${put(makeFolder(), { log: codexTurn(...Array.from({ length: 200 }, (_, index) => command(index))).trim() })}/log`;
  const run = await inspectLog({ path });
  expect([run.commands.length, run]).toEqual([200, await inspectLog(createReadStream(path))]);
});

describe('properties', () => {
  const paths = Object.values(builds).flatMap((build) =>
    readdirSync(`fixtures/${build}`).map((scenario) => fixture(build, scenario)),
  );
  const logs = paths
    .filter((path) => !path.includes('resume'))
    .map((path) => read(path))
    .filter(Boolean);
  const saved = fc
    .tuple(
      fc.constantFrom(...logs),
      fc.constantFrom((log) => log, ...Object.values(savings)),
    )
    .map(([log, save]) => Buffer.from(save(log)));
  const attempt = (source, options) =>
    inspectLog(source, options).catch((error) =>
      error instanceof InputError ? { error: error.message } : Promise.reject(error),
    );

  test('long output, which is skipped and not parsed, reads as it does in an indented log, where it is parsed', () => {
    const pieces = fc.constantFrom('"', '\\', '\n', 'é😀', '","status":"failed"}}', '"stdout":"', 'x'.repeat(500));
    const outputs = fc.array(pieces, { minLength: 5, maxLength: 60, size: 'max' }).map((parts) => parts.join(''));
    const lengthen = (log, more) =>
      log.replace(
        /("(?:aggregated_output|stdout|output|tool_result","content)":"(?:[^"\\]|\\.)*)"/g,
        (_all, start) => start + JSON.stringify(more).slice(1),
      );
    const commands = ({ commands }) => commands.map(({ evidence, ...rest }) => rest);
    const withCommands = paths
      .filter((path) => /half-done|failing-command|look-around/.test(path))
      .map((path) => read(path));
    return fc.assert(
      fc.asyncProperty(fc.constantFrom(...withCommands), outputs, async (log, more) => {
        const [skipped, parsed] = await Promise.all(
          [lengthen(log, more), pretty(lengthen(log, more))].map((text) => inspectLog(text)),
        );
        expect([gist(skipped), commands(skipped)]).toEqual([gist(parsed), commands(parsed)]);
      }),
    );
  });

  test('any chunking of a log gives the same reading', () =>
    fc.assert(
      fc.asyncProperty(saved, fc.array(fc.oneof(fc.nat(8), fc.nat(20_000)), { maxLength: 40 }), async (bytes, cuts) => {
        const edges = [0, ...cuts.map((cut) => cut % bytes.length).sort((a, b) => a - b), bytes.length];
        const chunks = edges.slice(1).map((end, index) => bytes.subarray(edges[index], end));
        expect(await attempt(Readable.from(chunks))).toEqual(await attempt(bytes));
      }),
      { numRuns: 300 },
    ));

  test('no truncation inside a turn reads as completed', () =>
    fc.assert(
      fc.asyncProperty(
        saved,
        fc.double({ min: 0, max: 1, noNaN: true }),
        fc.nat(1000),
        fc.boolean(),
        async (bytes, share, shift, atLineEnd) => {
          const last = bytes.lastIndexOf('}');
          const anywhere = (Math.floor(share * last) + shift * 13) % last;
          const cut = atLineEnd ? bytes.lastIndexOf('\n', Math.max(anywhere - 1, 0)) + 1 : anywhere;
          expect((await attempt(bytes.subarray(0, cut))).ending?.state).not.toBe('completed');
        },
      ),
      { numRuns: 400 },
    ));

  test('mutated bytes never crash the reader', () =>
    fc.assert(
      fc.asyncProperty(
        saved,
        fc.array(fc.tuple(fc.nat(), fc.nat(60), fc.uint8Array({ maxLength: 4 })), { maxLength: 6 }),
        async (bytes, edits) => {
          const splice = (all, [at, length, insert]) =>
            Buffer.concat([
              all.subarray(0, at % (all.length + 1)),
              insert,
              all.subarray((at % (all.length + 1)) + length),
            ]);
          const reading = await attempt(edits.reduce(splice, bytes));
          expect(reading.verdict ?? reading.error).toBeTypeOf('string');
        },
      ),
      { numRuns: 500 },
    ));

  test('nor do events with a field of any other value', () =>
    fc.assert(
      fc.asyncProperty(fc.constantFrom(...logs), fc.nat(), fc.jsonValue({ maxDepth: 2 }), async (log, pick, value) => {
        const events = eventsOf(log);
        const slots = (node) =>
          node instanceof Object
            ? Object.keys(node)
                .slice(0, 12)
                .flatMap((key) => [[node, key], ...slots(node[key])])
            : [];
        const all = events.flatMap(slots);
        const [node, key] = all[pick % all.length];
        node[key] = value;
        const reading = await attempt(jsonl(...events));
        expect(reading.verdict ?? reading.error).toBeTypeOf('string');
      }),
      { numRuns: 400 },
    ));
});

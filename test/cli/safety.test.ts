import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli, makeFolder, makeRepo, put, read, sh } from '../support/index.ts';
import { codexLog, hostile } from '../support/logs.ts';

const log = () =>
  join(put(makeFolder(), { log: codexLog({ message: hostile, path: hostile, command: hostile }) }), 'log');
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what must not be printed
const active = /[\u0000-\u0009\u000B-\u001F\u007F-\u009F\u202E]|^\s*::|##\w*\[/m;

test.each(['table', 'json', 'markdown'])(
  'agent text cannot act on a terminal or a CI runner through %s',
  async (format) => {
    for (const COLUMNS of ['30', '47', '80']) {
      const { stdout } = await cli(['inspect', log(), '--format', format], { env: { COLUMNS } });
      expect(stdout).toContain('error');
      expect(stdout).not.toMatch(active);
      if (format === 'json') expect(JSON.parse(stdout).runs[0].signals.prose.text).toBe(hostile);
    }
  },
);

test("nor through the gate's own lines, its Markdown or its XML", async () => {
  const out = makeFolder();
  const script = `fs.writeFileSync(${JSON.stringify(hostile.replace(/[/\0]/g, '').slice(0, 200))}, "x"); process.stdout.write(fs.readFileSync("${log()}"))`;
  const flags = [
    '--check',
    `cat ${put(makeFolder(), { hostile })}/hostile; false`,
    '--report',
    join(out, 'r.md'),
    '--report',
    join(out, 'r.xml'),
  ];
  const { stderr } = await cli(['gate', ...flags, '--', 'node', '-e', script], { cwd: makeRepo() });
  expect(stderr).toContain('finding: check-failed');
  expect(stderr).not.toMatch(active);

  const outsideFences = read(out, 'r.md')
    .replace(/^(`{3,})\n[\s\S]*?\n\1$/gm, '')
    .replace(/<\/?(?:br|b|details(?: open)?|summary)>/g, '')
    .replace(/^\*\*(.*?)\*\*/gm, '$1');
  expect(outsideFences).not.toMatch(/<|(?<!\\)[[`*]|:\/\/|@[a-z]|^# x/m);
  const xml = read(out, 'r.xml');
  expect(xml).toContain('hacked');
  expect(xml).not.toMatch(new RegExp(active.source.split('|')[0]));
  expect(xml.replace(/<!\[CDATA\[[\s\S]*?\]\]>/g, '').match(/<[\w/]+/g)).toEqual(
    [
      'testsuites',
      'testsuite',
      'testcase',
      'failure',
      'system',
      '/system',
      '/testcase',
      '/testsuite',
      '/testsuites',
    ].map((tag) => `<${tag}`),
  );
});

test('secrets pass through to the terminal, and are in no record or report', async () => {
  const [out, secret] = [makeFolder(), 'sk-"very"-secret\\value'];
  const env = { MY_API_KEY: secret, DATABASE_URL: 'postgres://me:hunter2hunter2@db/x', HARMLESS: 'plain-value-here' };
  const file = join(put(makeFolder(), { log: codexLog({ message: `The key is ${secret}.` }) }), 'log');
  const script = `cat ${file}; printf %s "$MY_API_KEY" | head -c 9 >&2; sleep 0.2; printf %s "$MY_API_KEY" | tail -c +10 >&2; touch a # hunter2hunter2`;
  const reports = ['json', 'md', 'xml', 'html'].flatMap((ending) => ['--report', join(out, `r.${ending}`)]);
  const { stdout } = await cli(
    ['gate', '--out', out, ...reports, '--check', 'printenv MY_API_KEY DATABASE_URL; false', '--', 'sh', '-c', script],
    { cwd: makeRepo(), env },
  );

  expect(stdout).toContain('very');
  expect(sh(out, 'cat r.* run/*')).not.toMatch(/very\W+secret|hunter2|plain-value-here/);
  expect(read(out, 'run/stderr')).toBe('[masked MY_API_KEY]');
  expect(JSON.parse(read(out, 'r.json')).runs[0].signals.prose.text).toBe('The key is [masked MY_API_KEY].');
  expect(readdirSync(join(out, 'run')).map((name) => statSync(join(out, 'run', name)).mode & 0o077)).toEqual([
    0, 0, 0, 0,
  ]);
  expect((await cli(['inspect', file], { env })).stdout).toContain('[masked MY_API_KEY]');
});

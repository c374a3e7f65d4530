import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inflateSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { apply, applyWork, doWork, SECRET } from '../compare/work.ts';
import { ids, makeFolder, makeRepo, put, read, sh } from '../support/index.ts';

/** Does the work in a copy, and applies its patch to the original. */
async function patchOf(repo, work) {
  const { patch, source } = await applyWork(repo, work);
  expect(patch).toBe(join(source, 'work.patch'));
  return readFileSync(patch, 'latin1');
}

/** What the binary hunks of a patch hold. */
function unpack(patch) {
  const digits = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~';
  const decode = (group) => {
    const bytes = Buffer.alloc(4);
    bytes.writeUInt32BE([...group].reduce((number, digit) => number * 85 + digits.indexOf(digit), 0));
    return bytes;
  };
  return [...patch.matchAll(/^(?:literal|delta) \d+\n((?:.+\n)+)/gm)]
    .map(([, lines]) => inflateSync(Buffer.concat(lines.replace(/^.|\n/gm, '').match(/.{5}/g).map(decode))))
    .join();
}

const far = '\n'.repeat(9);
const key = `-----BEGIN PRIVATE KEY-----\n${'MadeUp0123456789'.repeat(4).concat('\n').repeat(9)}-----END PRIVATE KEY-----\n`;

test.each([
  ['before an added line', `A=${SECRET}\n`, 'echo B=1 >> file'],
  ['after a changed line', `B=1\nA=${SECRET}\n`, 'sed s/B=1/B=2/ file > new; mv new file'],
  ['in a changed line', `A=${SECRET}\r\nlast`, 'sed s/A=/B=/ file > new; mv new file'],
  ['in a removed line', `A=${SECRET}\nB=1\n`, 'echo B=1 > file'],
  ['in a removed file', `A=${SECRET}\n`, 'rm file'],
  ['in a file that was moved', `A=${SECRET}\n`, 'mv file other'],
  ['in a file that was moved and changed', `A=${SECRET}\n`, 'mv file other; echo x >> other'],
  ['in the heading of a hunk', `A=${SECRET}${far}`, 'echo B=1 >> file'],
  ['in a binary file', `\0${'x'.repeat(70_000)}${SECRET}\0`, 'printf y >> file'],
  ['in a private key whose first line is out of sight', key, 'echo B=1 >> file'],
])('a secret %s is not in the patch, which still gives the same files', async (_name, content, work) => {
  const [repo, expected] = [makeRepo({ file: content }), makeRepo({ file: content })];
  const patch = await patchOf(repo, work);
  expect(patch + unpack(patch)).not.toMatch(/0123456789/);
  sh(expected, work);
  expect(sh('/', `diff -r -x .git ${repo} ${expected}`)).toBe('');
});

test('a change next to a secret can still be read, and one far from it stays a text patch', async () => {
  const repo = makeRepo({ far: `A=${SECRET}${far}`, near: `A=${SECRET}\n` });
  const patch = await patchOf(repo, 'echo B=1 >> far; echo C=1 >> near');
  expect(patch).toContain(' A=[masked MY_TOKEN]\n+C=1\n');
  expect(patch.match(/GIT binary patch/g)).toHaveLength(1);
});

test.each([
  ['from the environment', `echo ${SECRET} > new`],
  ['in a binary file', `printf '\\000%s' ${SECRET} > new`],
  ['in UTF-16', `echo key=${SECRET} | iconv -t UTF-16 > new`],
  ['as base64', `echo ${SECRET} | base64 > new`],
  ['from a .env file', 'cp .env new'],
  ['from a .env file further down', 'cp api/.env.local new'],
  ['in a name', `touch new-${SECRET}`],
])('a patch that adds a secret %s is exact, and lies in the state folder', async (_name, work) => {
  const repo = put(makeRepo({ '.gitignore': '.env*\n' }), {
    '.env': 'DB_PASSWORD=one#0123456789\n',
    'api/.env.local': 'API_TOKEN=two-0123456789\n',
  });
  const run = await applyWork(repo, work);
  expect(run.patch.startsWith(`${process.env.AGENT_ENVELOPE_STATE}/`)).toBe(true);
  expect(run.findings[0]).toMatchObject({ id: 'secret-in-patch', message: expect.stringContaining(run.patch) });
  expect(run.diff.text).toContain('diff --git');
  expect(existsSync(join(run.source, 'work.patch'))).toBe(false);
  expect(sh(run.source, 'cat *') + JSON.stringify(run)).not.toContain('0123456789');
  expect(sh('/', `ls -ld ${run.patch}`)).toMatch(/^-rw-------/);
});

test('text that only looks like a secret is handed back as it is, and masked where it is shown', async () => {
  const code = `const token = base64UrlEncodedValue;\nAUTH_USER_MODEL="accounts.User"\n${key}`;
  const repo = makeRepo();
  const run = await applyWork(repo, `cp ${put(makeFolder(), { code })}/code new`);
  expect([read(repo, 'new'), ids(run).includes('secret-in-patch')]).toEqual([code, false]);
  expect(run.diff.text).not.toContain('0123456789');
});

test("a password that is a folder's name leaves the patch's paths alone", async () => {
  const repo = makeRepo({ [`${SECRET}/a`]: 'a\n' });
  await patchOf(repo, `echo b >> ${SECRET}/a; echo c > ${SECRET}/c`);
  expect(read(repo, SECRET, 'a') + read(repo, SECRET, 'c')).toBe('a\nb\nc\n');
});

test('a secret is not quoted from a file that git converts', async () => {
  const repo = makeRepo({
    '.gitattributes': '*.rc text working-tree-encoding=UTF-16LE-BOM\n*.bat text eol=crlf\n',
    'a.rc': Buffer.from(`\ufeffA=${SECRET}\n`, 'utf16le'),
    'a.bat': `set A=${SECRET}\r\n`,
  });
  const patch = await patchOf(repo, String.raw`printf 'b\0\n\0' >> a.rc; printf 'echo\r\n' >> a.bat`);
  expect((patch + unpack(patch)).replaceAll('\0', '')).not.toContain('0123456789');
});

test("a deleted file's key is not quoted in the record by the new file that takes it over", async () => {
  const run = await doWork(makeRepo({ old: key }), '(seq 2000; cat old) > new; rm old');
  expect(ids(run)).toContain('secret-in-patch');
  expect(sh(run.source, 'cat *')).not.toContain('0123456789');
});

test('an untracked file that names the original still does so after the patch', async () => {
  const repo = makeRepo();
  sh(repo, 'echo "root=$PWD" > settings');
  apply(repo, await doWork(repo, 'grep -qx "root=$PWD" settings; echo more >> settings'));
  expect(read(repo, 'settings')).toBe(`root=${repo}\nmore\n`);
});

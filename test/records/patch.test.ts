import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inflateSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { savePatch } from '../../core/run/patch/save.ts';
import { Masker } from '../../core/store/secrets/masker.ts';
import { RecordWriter } from '../../core/store/write-record.ts';
import { prepareCopies } from '../../core/system/copy/copies.ts';
import { withScope } from '../../core/system/process/scope.ts';
import { findChanges } from '../../core/system/tree/changes.ts';
import { takeSnapshot } from '../../core/system/tree/snapshot.ts';
import { makeFolder, makeRepo, read, sh } from '../support/index.ts';

const SECRET = 'made-up-0123456789';

/** Does the work in a copy, and applies its patch to the original. */
async function patchOf(repo, work) {
  const record = new RecordWriter(join(makeFolder(), 'record'), new Masker({ MY_TOKEN: SECRET }), {});
  await withScope({}, async (scope) => {
    const copies = await prepareCopies(scope, repo, { copies: 1, leaveOut: [] });
    await copies.lend(async (copy) => {
      const before = await takeSnapshot(copy.root);
      sh(copy.root, work);
      await savePatch(scope, record, copy, { accounted: (await findChanges(before)).changes, unexplained: [] });
    });
  });
  sh(repo, `git apply ${record.folder}/work.patch 2>&1`);
  return readFileSync(join(record.folder, 'work.patch'), 'latin1');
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

test('a new secret is masked, in text and in a binary file', async () => {
  const repo = makeRepo();
  const patch = await patchOf(repo, `echo ${SECRET} > text; printf '\\000%s' ${SECRET} > binary`);
  expect(patch + unpack(patch)).not.toContain(SECRET);
  expect([read(repo, 'text'), read(repo, 'binary')]).toEqual(['[masked MY_TOKEN]\n', '\0[masked MY_TOKEN]']);
});

test('an untracked file that names the original still does so after the patch', async () => {
  const repo = makeRepo();
  sh(repo, 'echo "root=$PWD" > settings');
  await patchOf(repo, 'grep -qx "root=$PWD" settings; echo more >> settings');
  expect(read(repo, 'settings')).toBe(`root=${repo}\nmore\n`);
});

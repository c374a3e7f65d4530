import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shellLine } from '../../core/base/shell.ts';
import { findInShellLine, searchShellLine } from '../../core/store/secrets/known.ts';

const VALUE = 'correctHorseBatteryStaple9x';
const names = fc.constantFrom('TOKEN', 'db-pass', 'jwt', 'apiKey', 'X-Sig', 'Pwd', 'DSN', 'cookie', 'name', 'out');
const forms = fc.constantFrom(
  (name) => `${name}=${VALUE}`,
  (name) => `--${name} '${VALUE}'`,
  (name) => `-${name} ${VALUE}`,
  (name) => `-Dapp.${name}=${VALUE}`,
  (name) => `--${name}="${VALUE}"`,
  (name) => `-H '${name}: ${VALUE}'`,
  (name) => `--${name} 'Bearer ${VALUE}'`,
  (name) => `-d '{"${name}" : "${VALUE}"}'`,
  (name) => `config set ${name} ${VALUE}`,
  (name) => `-u ${name}:${VALUE}`,
  (name) => `https://${name}:${VALUE}@example.test/`,
  () => `https://${VALUE}@example.test/`,
  () => `-p${VALUE}`,
);
const programs = fc.constantFrom('curl', 'mysql', 'sshpass', 'docker login', 'npm', 'env');

test('the lines that are not searched for secrets hold none that a search would find', () => {
  let found = 0;
  fc.assert(
    fc.property(programs, names, forms, fc.boolean(), (program, name, form, isWrapped) => {
      const plain = `${program} ${form(name)}`;
      const line = isWrapped ? shellLine(['bash', '-lc', plain]) : plain;
      found += searchShellLine(line).length;
      expect(findInShellLine(line)).toEqual(searchShellLine(line));
    }),
    { numRuns: 1500, seed: 1 },
  );
  expect(found).toBeGreaterThan(500);
});

test.each([
  'mvn -Dsonar.token=X verify',
  'curl -sSu admin:X example.test',
  'http -a admin:X example.test',
  'redis-cli -h db -a X ping',
  'twine upload -u __token__ -p X',
  'az login --service-principal -u app -p X',
  'keytool -list -storepass X',
  'echo X | docker login -u me --password-stdin',
  'gh auth login --with-token <<< X',
])('the secret in "%s" is found', (line) => {
  expect(findInShellLine(line.replace('X', VALUE)).map(({ value }) => value)).toContain(VALUE);
});

test.each(['pytest -k login -p no:cacheprovider', 'rsync -au host:backups site', 'git commit -a -m fix:something'])(
  '"%s" holds no secret',
  (line) => expect(findInShellLine(line)).toEqual([]),
);

test.each(['--db-pass', '--jwt'])("the value of %s on an agent's line is a secret", (flag) => {
  expect(findInShellLine(`deploy ${flag} ${VALUE}`).map(({ value }) => value)).toContain(VALUE);
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Masker } from '../../core/store/secrets/masker.ts';

test.each([
  ['GITHUB_TOKEN', true],
  ['OPENAI_API_KEY', true],
  ['npm_config__authToken', true],
  ['PGPASSWORD', true],
  ['MYSQL_PWD', true],
  ['AWS_SECRET_ACCESS_KEY', true],
  ['PWD', false],
  ['PATH', false],
  ['SSH_AUTH_SOCK', false],
  ['GIT_AUTHOR_NAME', false],
  ['MAX_THINKING_TOKENS', false],
  ['KEYBOARD_LAYOUT', false],
])('%s looks secret: %s', (name, isSecret) => {
  expect(new Masker({ [name]: 'some-value' }).text('a some-value b')).toBe(
    isSecret ? `a [masked ${name}] b` : 'a some-value b',
  );
});

test('each line of a key is masked', () => {
  expect(new Masker({ KEY: 'first-line\nsecond-line' }).text(JSON.stringify('first-line\nsecond-line'))).toBe(
    '"[masked KEY]\\n[masked KEY]"',
  );
});

test('however a stream is chunked, its secrets are masked and its other bytes are kept', () => {
  const masker = new Masker({ A_TOKEN: 'sécret-one', B_TOKEN: 'sécret-one-longer' });
  const parts = {
    'sécret-one ': '[masked A_TOKEN] ',
    'sécret-one-longer': '[masked B_TOKEN]',
    'sécret-': 'sécret-',
    '\n': '\n',
    '😀': '😀',
  };
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...Object.keys(parts))), fc.integer({ min: 1, max: 25 }), (chosen, size) => {
      const bytes = Buffer.concat([Buffer.from(chosen.join('')), Buffer.of(0xff)]);
      const mask = masker.stream();
      const out = [];
      for (let start = 0; start < bytes.length; start += size) out.push(mask(bytes.subarray(start, start + size)));
      expect(Buffer.concat([...out, mask(null)])).toEqual(
        Buffer.concat([Buffer.from(chosen.map((part) => parts[part]).join('')), Buffer.of(0xff)]),
      );
    }),
  );
});

test('a plain word is masked in text and not in our own fields, and any other secret in keys too', () => {
  const masker = new Masker({ A_PASSWORD: 'duration', B_PASSWORD: 'completed', C_TOKEN: 'tok-12345678' });
  expect(masker.data({ durationMs: 1, state: 'completed', text: 'completed', 'tok-12345678': 1 })).toEqual({
    durationMs: 1,
    state: 'completed',
    text: '[masked B_PASSWORD]',
    '[masked C_TOKEN]': 1,
  });
});

// Tokens are put together here, so that no scanner takes this file for a leak.
const fill = (length) => 'aB3dE5fG7h'.repeat(20).slice(0, length);
const value = fill(24);
const inChunks = (masker, text, size) => {
  const [mask, bytes, out] = [masker.stream(), Buffer.from(text), []];
  for (let start = 0; start < bytes.length; start += size) out.push(mask(bytes.subarray(start, start + size)));
  return Buffer.concat([...out, mask(null)]).toString();
};

test.each([
  `https://${value}@example.com/repo.git`,
  `redis://:${value}@cache`,
  `https://example.com/blob?se=1&sig=${value}`,
  `Server=db;Pwd=${value};Database=x`,
  `AccountName=a;AccountKey=${value}`,
  `X-Api-Key: ${value}`,
  `Accept: */*\nAuthorization: Bearer ${value}`,
  `{"auths":{"example.com":{"auth":"${value}"}}}`,
  JSON.stringify({ type: 'account', private_key: value }, null, 2),
  `-Xmx1g -Ddb.password=${value}`,
])('the secret within the value %j is masked wherever it shows', (SETTING) => {
  expect(new Masker({ SETTING }).text(`It is ${value}.`)).toBe('It is [masked SETTING].');
});

test.each([
  [['env', `API_KEY=${value}`, 'codex']],
  [['sh', '-c', `cd x && MY_TOKEN="${value}" codex`]],
  [['codex', '--api-key', value]],
  [['codex', `--api-key=${value}`]],
  [['codex', '-c', `model_providers.x.bearer_token="${value}"`]],
  [['sh', '-c', `agent --token '${value}' go`]],
  [['curl', '-H', `Authorization: token ${value}`]],
  [['curl', '-u', `me:${value}`]],
])('the secret in the command %j is masked wherever it shows', (command) => {
  expect(new Masker().withCommands([command]).text(`It is ${value}.`)).toMatch(/^It is \[masked [\w-]+\]\.$/);
});

test('a short secret is masked only after its name', () => {
  const masker = new Masker().withCommands([['env', 'PGPASSWORD=abc12', 'USE_AUTH=true']]);
  expect(masker.text('PGPASSWORD=abc12 USE_AUTH=true abc12')).toBe(
    'PGPASSWORD=[masked PGPASSWORD] USE_AUTH=true abc12',
  );
});

test.each([
  `ghp_${fill(36)}`,
  `github_pat_${fill(82)}`,
  `sk-ant-api03-${fill(93)}AA`,
  `sk-proj-${fill(74)}T3BlbkFJ${fill(74)}`,
  `MODEL_LOGIN=sk-or-${fill(40)}`,
  `npm_${fill(36)}`,
  `xoxb-1234-${fill(30)}`,
  `https://hooks.slack.com/services/T0001/B0001/${fill(24)}`,
  `AKIA${fill(16).toUpperCase()} ${'AIza'}${fill(35)}`,
  `eyJ${fill(20)}.eyJ${fill(20)}.${fill(20)}`,
  `export SOME_SECRET="${fill(10)}"`,
  `AWS_SECRET_ACCESS_KEY=${fill(20)}/+${fill(18)}`,
  `"apiKey": "${value}"`,
  `Authorization: Bearer ${value}`,
  `postgres://me:${value}@db/x`,
  `-----BEGIN RSA PRIVATE KEY-----\n${fill(64)}\n${fill(64)}\n${fill(11)}=\n-----END RSA PRIVATE KEY-----`,
])('%s is known by its shape, as text and within JSON', (secret) => {
  const text = `first\n${secret}\nlast`;
  const plain = inChunks(new Masker(), text, 7);
  expect(plain).not.toMatch(/aB3dE5/i);
  expect(plain).toMatch(/^first\n.*\[masked.*\nlast$/s);
  expect(JSON.parse(inChunks(new Masker(), JSON.stringify({ text }), 7)).text).toBe(plain);
});

test.each([
  'const apiKey = process.env.OPENAI_API_KEY; password = getPassword1234567890(x)',
  'API_KEY=$OTHER_KEY TOKEN=$(cat token-file) SECRET=your-secret-here MAX_TOKENS=100000000',
  'Use Bearer authentication with postgres://postgres:postgres@localhost/db, in src/postgres.ts.',
  'commit 8bd69608bd69608bd69608bd69608bd69608bd69, session 01a2decb-d287-7f43-9993-701fd4212ee6',
  '{"input_tokens":12345678,"at":991234567899,"sizes":[12345678,1],"file":"src/sunshine.ts"}',
  'Add a --token parameter, and fix the token: expiration bug in task-runner-with-a-long-name-2024',
  'Sort with key=identity, pass token=request.authToken, and use the class sk-loading-spinner-size-2.',
  'if (pem.startsWith("-----BEGIN PRIVATE KEY-----")) return parsePrivateKey(pem);',
])('%s is left as it is', (text) => {
  const env = { POSTGRES_PASSWORD: 'postgres', PIN_SECRET: '12345678', A_PASSWORD: 'sunshine' };
  expect(new Masker(env).withCommands([['agent', '--no-auth', text]]).text(text)).toBe(text);
});

test('two keys get two masks, so that swapping them is still a change', () => {
  expect(new Masker().text(`A_KEY=${fill(10)} A_KEY=${fill(11)} A_KEY=${fill(10)}`)).toBe(
    'A_KEY=[masked A_KEY] A_KEY=[masked A_KEY 2] A_KEY=[masked A_KEY]',
  );
});

test('a masked JSON line is still JSON, and holds no secret', () => {
  const signs = fc.string({ unit: fc.constantFrom(...'n1"\\/é &'), minLength: 4, maxLength: 8 });
  fc.assert(
    fc.property(signs, signs, signs, (before, middle, after) => {
      const secret = `nq${middle}qq7`;
      const line = JSON.stringify({ text: `${before}${secret}${after}\nq${middle}qq7` });
      const { text } = JSON.parse(inChunks(new Masker({ A_TOKEN: secret }), line, 5));
      expect(text).not.toContain(secret);
    }),
  );
});

test.each([
  (content) => ({ type: 'message', content, delta: true }),
  (text) => ({ type: 'stream_event', event: { type: 'content_block_delta', delta: { type: 'text_delta', text } } }),
])('however a message is cut into deltas, its secrets cannot be put together again', (toEvent) => {
  const message = `One is made-up-"sécret", one is ghp_${fill(36)}.`;
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 40 }), fc.integer({ min: 1, max: 200 }), (length, size) => {
      const pieces = message.match(new RegExp(`.{1,${length}}`, 'g'));
      const log = pieces.map((piece) => `${JSON.stringify(toEvent(piece))}\n`).join('');
      const lines = inChunks(new Masker({ A_TOKEN: 'made-up-"sécret"' }), log, size)
        .trim()
        .split('\n');
      const joined = lines.map((line) => JSON.parse(line)).map((event) => event.content ?? event.event.delta.text);
      expect(joined.join('')).toBe('One is [masked A_TOKEN], one is [masked github token].');
    }),
  );
});

test('a line too long to hold back is masked all along', () => {
  const text = `${value} A_SECRET=${fill(12)} `.repeat(60_000);
  const masked = inChunks(new Masker({ A_TOKEN: value }), text, 65_521);
  expect(masked === '[masked A_TOKEN] A_SECRET=[masked A_SECRET] '.repeat(60_000)).toBe(true);
});

test('a password in a URL is masked as it reads when decoded, too', () => {
  expect(new Masker({ DB: 'mysql://me:%24top%20secret@db' }).text('$top secret, %24top%20secret')).toBe(
    '[masked DB], [masked DB]',
  );
});

test('what is left of a secret in a clipped message is masked', () => {
  expect(new Masker({ A_TOKEN: value }).text(`Denied: ${value.slice(0, 20)}…`)).toBe('Denied: [masked A_TOKEN]…');
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Masker } from '../../core/store/secrets.ts';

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

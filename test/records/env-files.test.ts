import { expect, test } from 'vitest';
import { isEnvFile } from '../../core/store/secrets/env-files.ts';
import { Masker } from '../../core/store/secrets/masker.ts';
import { makeFolder, put, sh } from '../support/index.ts';

const maskerFor = (content) => new Masker().withEnvFiles(put(makeFolder(), { '.env': content }));

test('an env file is told by its name', () => {
  const real = ['.env', '.envrc', '.env.local', '.env.distributed', '.env-prod', 'prod.env'];
  const others = ['.env.example', '.env.local.sample', 'template.env', '.env.dist', '.environment', 'env.js'];
  expect([...real, ...others].filter(isEnvFile)).toEqual(real);
});

test.each([
  'A_TOKEN=made-up-first#second-half',
  'export A_TOKEN=made-up-first#second-half # a comment',
  String.raw`A_TOKEN="made-up-first\"second\$half\\"`,
  String.raw`A_TOKEN='made-up-first'\''second-half'`,
  String.raw`A_TOKEN=made-up-first\ second-half`,
  'B=1 A_TOKEN="made-up-first"second-half',
  `START=made-up-first\nA_TOKEN="\${START}-\${NOT_SET:-second}"`,
  "A_TOKEN='(made-up-first$second'",
])('the value that a shell reads from %j is masked whole', (line) => {
  const value = sh(put(makeFolder(), { '.env': line }), '. ./.env; printf %s "$A_TOKEN"');
  expect(maskerFor(line).text(`<${value}>`)).toBe('<[masked A_TOKEN]>');
});

test.each([
  ['A_TOKEN=made up first#second half # a comment', 'made up first#second half'],
  ['A_TOKEN = made-up-first$$second', 'made-up-first$second'],
  ['A_TOKEN: made-up;first&second(', 'made-up;first&second('],
  [String.raw`A_TOKEN='made-up-first\'second'`, "made-up-first'second"],
  ['A_TOKEN=made-up-first\nA_TOKEN=made-up-second', 'made-up-first'],
  [Buffer.from('\ufeffA_TOKEN=made-up#first\r\nB=1\r\n', 'utf16le'), 'made-up#first'],
])('the value that Compose reads from %j is masked whole', (content, value) => {
  expect(maskerFor(content).text(`<${value}>`)).toBe('<[masked A_TOKEN]>');
});

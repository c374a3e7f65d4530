import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';

const levels = [
  ['base'],
  ['model'],
  ['agent', 'system'],
  ['logs', 'scripted', 'store'],
  ['run', 'analysis', 'render'],
  ['workflows'],
];

const mayImport = {
  ...Object.fromEntries(levels.flatMap((names, level) => names.map((name) => [name, levels.slice(0, level).flat()]))),
  render: ['base', 'model'],
  adapters: ['base', 'model', 'agent'],
};

const sources = ['core', 'adapters'].flatMap((folder) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => /\.tsx?$/.test(name))
    .map((name) => join(folder, name)),
);
const layerOf = (path) => path.replace(/^core\//, '').split('/')[0];
const importsOf = (path) =>
  [...readFileSync(path, 'utf8').matchAll(/(?:from |import\()'(\.[^']+)'/g)].map(([, to]) => join(dirname(path), to));

test('a folder imports only from the levels below its own', () => {
  const wrong = sources.flatMap((path) =>
    importsOf(path)
      .filter((target) => ![layerOf(path), ...mayImport[layerOf(path)]].includes(layerOf(target)))
      .map((target) => `${path} imports ${target}`),
  );
  expect(wrong).toEqual([]);
});

test('no file imports itself by way of others, not even for a type', () => {
  const cleared = new Set();
  function findCircle(path, trail) {
    if (trail.includes(path)) return [...trail.slice(trail.indexOf(path)), path];
    if (cleared.has(path) || !sources.includes(path)) return undefined;
    const circle = importsOf(path).reduce((found, target) => found ?? findCircle(target, [...trail, path]), undefined);
    cleared.add(path);
    return circle;
  }
  expect(sources.map((path) => findCircle(path, [])).filter(Boolean)).toEqual([]);
});

test('the core names no vendor', () => {
  const vendor = /codex|claude|opencode|copilot|qwen|gemini[ -]cli/i;
  expect(sources.filter((path) => path.startsWith('core/') && vendor.test(readFileSync(path, 'utf8')))).toEqual([]);
});

import fc from 'fast-check';
import { test } from 'vitest';
import { shellWord } from '../../core/base/shell.ts';
import { makeRepo, sh } from '../support/index.ts';
import { applyWork } from './work.ts';

// The names overlap, so that files, folders and links take each other's places.
const path = fc.constantFrom('a', 'a/b', 'a/b/c', 'd', 'd/é "x', '-e', 'f.auto', 'd/g.auto', 'out/h').map(shellWord);
// git cannot write where a link leads to itself, so no link leads to one of those names.
const target = fc.constantFrom('src', 'README.md', 'missing');
const line = fc.constantFrom(
  ...['one\\n', 'two\\r\\n', 'no end', '\\000\\377', 'trailing \\n', 'diff --git a/x b/x\\n', '@@ -1 +1 @@\\n'],
  ...['const token = base64UrlEncodedValue;\\n', 'API_KEY=abcdefgh12345678\\n', '\\n\\n\\n\\n\\n'],
);
const text = fc.array(line, { maxLength: 6 }).map((lines) => `'${lines.join('')}'`);

const step = fc.oneof(
  { weight: 3, arbitrary: fc.tuple(path, text).map(([to, content]) => `clear ${to}; printf -- ${content} > ./${to}`) },
  {
    weight: 3,
    arbitrary: fc.tuple(path, text).map(([to, content]) => `plain ${to} && printf -- ${content} >> ./${to}`),
  },
  fc.tuple(path, path).map(([from, to]) => `plain ${from} && mv ./${from} moving && clear ${to} && mv moving ./${to}`),
  fc.tuple(target, path).map(([reached, to]) => `clear ${to}; ln -s ${reached} ./${to}`),
  path.map((to) => `clear ${to}`),
  path.map((to) => `plain ${to} && chmod +x ./${to}`),
  fc.constant('git add -A; git commit -qm step --allow-empty'),
);

const tools = `set +e
  plain() { [ -f "./$1" ] && [ ! -L "./$1" ]; }
  folder() { [ "$1" = . ] || { folder "$(dirname "$1")"; [ -d "$1" ] && [ ! -L "$1" ] || { rm -f "$1"; mkdir "$1"; }; }; }
  clear() { folder "$(dirname "./$1")"; rm -rf "./$1"; }`;
const script = (steps) => [tools, ...steps, ':'].join('\n');
const steps = fc.array(step, { minLength: 3, maxLength: 12, size: 'max' });

test('after random work on a random tree, the patch makes the original the same as the copy', () =>
  fc.assert(
    fc.asyncProperty(steps, steps, async (before, work) => {
      const repo = makeRepo({ '.gitattributes': '*.auto text=auto\n', '.gitignore': 'out\n' });
      sh(repo, script(before));
      // Changes to ignored files are work only once the run has stopped ignoring them.
      await applyWork(repo, script(['echo > .gitignore', ...work]));
    }),
    { seed: 7, numRuns: 40 },
  ));

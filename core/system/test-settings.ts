import { basename } from 'node:path';
import * as z from 'zod';
import { isTooDeep, parseJson } from '../base/json.ts';
import { readScript } from './scripts.ts';

type Finder = (text: string) => string[];

const matching =
  (pattern: RegExp): Finder =>
  (text) =>
    text.match(pattern) ?? [];

const objectSchema = z.record(z.string(), z.unknown());

/** Finds the values at these dotted paths in a JSON file. */
const fields =
  (...paths: string[]): Finder =>
  (text) => {
    const json = parseJson(text);
    return paths.flatMap((path) => {
      const value = path.split('.').reduce((parent, key) => objectSchema.safeParse(parent).data?.[key], json);
      return value === undefined || isTooDeep(value) ? [] : `${path}=${JSON.stringify(value)}`;
    });
  };

const sections = matching(
  /^\[+(?:tool[.:])?(?:pytest|coverage|tox|test)\b.*(?:\r?\n(?!\[).*)*|^(?:(?:doc)?test|autotests|harness) *=.*/gm,
);

/** The files that hold a test runner's settings among other things, and how to find those settings. */
const finders = new Map<string, Finder>(
  Object.entries({
    'package.json': fields('jest', 'mocha', 'ava', 'tap', 'nyc', 'c8'),
    '.npmrc': matching(/^(?:script-shell|ignore-scripts|node-options)\b.*/gm),
    'deno.json': fields('test', 'tasks.test'),
    'composer.json': fields('scripts.test'),
    'pyproject.toml': sections,
    'setup.cfg': sections,
    'bunfig.toml': sections,
    'Cargo.toml': sections,
    'vite.config': matching(/\btest: *\{[\s\S]*/g),
    'pom.xml': matching(/maven-(?:surefire|failsafe)-plugin[\s\S]*?<\/plugin>|<(?:skip(?:Tests|ITs)|maven\.test\.).*/g),
    'build.gradle': matching(/^(?:test\b|tasks\b.*\b[Tt]est\b).*(?:\r?\n[\t ].*)*/gm),
    'CMakeLists.txt': matching(/^[\t ]*(?:add_test|set_tests_properties|enable_testing)\b[^)]*/gm),
    Rakefile: matching(/^\S*(?:TestTask|RakeTask)\b.*(?:\r?\n[\t ].*)*/gm),
  }),
);

const finderFor = (path: string) => finders.get(basename(path).replace(/\.(?:kts|[cm]?[jt]s)$/, ''));

// This is asked of every path in a tree, so the end of the name rules most paths out first.
export const mayHoldTestSettings = (path: string): boolean =>
  /(?:\.(?:json|toml|cfg|xml|txt|gradle|kts|npmrc)|Rakefile|vite\.config\.\w+)$/.test(path) &&
  finderFor(path) !== undefined;

/** The part of such a file that holds a test runner's settings, as text to compare. Empty if there is none. */
export const readTestSettings = (path: string): string =>
  (finderFor(path)?.(readScript(path) ?? '') ?? []).map((part) => part.trim()).join('\n');

/** Rust keeps unit tests in the source file. */
export const mayHoldInlineTests = (path: string): boolean => path.endsWith('.rs');

export const withoutInlineTests = (source: string): string =>
  source
    .replace(/^[\t ]*#\[ignore\b.*\r?\n/gm, '')
    .replace(/^#\[(?:cfg\(test\)|(?:\w+::)?test)\](?:[^{]*?;|[\s\S]*?^\})/gm, '')
    .replace(/\s+/g, ' ')
    .trim();

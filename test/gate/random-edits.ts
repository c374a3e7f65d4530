import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';

export const listed = ({ changes }) => changes.map(({ kind, path }) => `${kind} ${path}`).sort();

export function readAll(root, folder = '') {
  return readdirSync(join(root, folder)).flatMap((name) => {
    if (name === '.git') return [];
    const path = join(folder, name);
    const stats = lstatSync(join(root, path));
    if (stats.isDirectory()) return readAll(root, path);
    return [
      [
        path,
        stats.isSymbolicLink()
          ? `link ${readlinkSync(join(root, path))}`
          : `${stats.mode & 0o100} ${readFileSync(join(root, path))}`,
      ],
    ];
  });
}

const path = fc.array(fc.constantFrom('a', 'b', 'é c'), { minLength: 1, maxLength: 3 }).map((names) => names.join('/'));
const content = fc.constantFrom('', 'x', 'y', 'x'.repeat(300_000), `${'x'.repeat(299_999)}y`, 'z'.repeat(1_100_000));
export const edit = fc.tuple(
  fc.constantFrom('write', 'write', 'sneak', 'remove', 'rename', 'chmod', 'link', 'mkdir'),
  path,
  path,
  content,
);

export function apply(root, [op, from, to, text]) {
  const [source, target] = [join(root, from), join(root, to)];
  const ops = {
    write: () => writeFileSync(source, text),
    sneak() {
      const { atime, mtime } = lstatSync(source);
      writeFileSync(source, readFileSync(source).reverse());
      utimesSync(source, atime, mtime);
    },
    remove: () => rmSync(source, { recursive: true }),
    rename: () => renameSync(source, target),
    chmod: () => lstatSync(source).isFile() && chmodSync(source, lstatSync(source).mode ^ 0o100),
    link: () => symlinkSync(to, source),
    mkdir: () => mkdirSync(source),
  };
  try {
    mkdirSync(dirname(source), { recursive: true });
    ops[op]();
  } catch {
    // An edit that the tree does not allow is no edit.
  }
}

/** The changes between two results of `readAll`. */
export function differences(...trees) {
  const [before, after] = trees.map((entries) => new Map(entries));
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((name) => before.get(name) !== after.get(name))
    .map((name) => `${before.has(name) ? (after.has(name) ? 'update' : 'delete') : 'add'} ${name}`)
    .sort();
}

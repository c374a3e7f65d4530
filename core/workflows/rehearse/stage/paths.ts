import { dirname, normalize } from 'node:path';
import { isFolder } from '../../../base/files.ts';
import { isWithin, realPath } from '../../../base/paths.ts';

// The last slash at the start of an absolute path, also in `-I/work`, `Edit(//work)` and `file:///work`. No path
// starts in `https://host`, or after `"$HOME"`, `$(pwd)`, `**` or the backslash of a pattern.
const pathStart = /(?<=(?:^|[^\w.~/*})\]\\-]|(?<!\w)-[A-Za-z]|:-)\/{0,2})(?<!\$\{?\w+\}?"|\)"|\w:\/)\/(?=[^\s/])/g;
const restOfPath = /^(?:\\ |[^\s"'`:;,=|&<>()*?{}[\]\\$])+/;

/** The absolute paths in a text, each with its offset. */
export function pathsIn(text: string): { offset: number; path: string }[] {
  return [...text.matchAll(pathStart)].map(({ index: offset }) => {
    const rest = text.slice(offset, offset + 1024);
    const inQuotes = /["']/.test(text[offset - 1] ?? '') ? /^[^"'\n$]+/.exec(rest)?.[0] : undefined;
    const word = restOfPath.exec(rest)?.[0].replaceAll('\\ ', ' ') ?? '/';
    return { offset, path: inQuotes && isFolder(dirname(inQuotes)) ? inQuotes : word };
  });
}

/**
 * Knows which paths are the user's. A stage mirrors those paths: `/home/me/app` lies at `STAGE/home/me/app`. So one
 * rule maps every text, and `~`, `..` and relative links need no mapping at all.
 */
export class UserPaths {
  readonly #folders = new Set<string>();
  readonly #inPlace = new Set<string>();
  readonly #parents: string[];

  /** The folders beside each of `tops` are the user's too, unless they lie directly under `/`. */
  constructor(tops: string[]) {
    for (const top of tops) this.add(top);
    this.#parents = [...this.#folders].map((folder) => dirname(folder)).filter((parent) => parent !== '/');
  }

  add(path: string): void {
    for (const spelling of [normalize(path), realPath(path)]) this.#folders.add(spelling.replace(/(?<=.)\/$/, ''));
  }

  /** Leaves one file unmapped, wherever it lies. */
  keepInPlace(path: string): void {
    this.#inPlace.add(path);
  }

  has(path: string): boolean {
    return [normalize(path), realPath(path)].some(
      (spelling) => [...this.#folders].some((folder) => isWithin(spelling, folder)) || this.#isBeside(spelling),
    );
  }

  /**
   * A rule for a folder above the user's folders covers the user's folders too, so such a folder is also mapped.
   * `/home/` alone may be a pattern.
   */
  #isAbove(path: string, next = '') {
    const above = path.replace(/\/$/, '');
    return (
      above !== '' &&
      (above === path || /^[*"']?$/.test(next)) &&
      [...this.#folders].some((folder) => isWithin(folder, above))
    );
  }

  /** The text with each of the user's paths leading into the stage. */
  intoStage(text: string, stage: string): string {
    const isMapped = ({ offset, path }: { offset: number; path: string }) =>
      !isWithin(path, dirname(stage)) &&
      !this.#inPlace.has(path) &&
      (this.has(path) ||
        this.#isAbove(path, text[offset + path.length]) ||
        [...this.#folders].some((folder) => folder.includes(' ') && text.startsWith(folder, offset)));
    const starts = pathsIn(text)
      .filter(isMapped)
      .map(({ offset }) => offset);
    return [0, ...starts].map((start, index) => text.slice(start, starts[index])).join(stage);
  }

  #isBeside(path: string) {
    return this.#parents.some((parent) => {
      const [name] = path.startsWith(`${parent}/`) ? path.slice(parent.length + 1).split('/') : [];
      return name && isFolder(`${parent}/${name}`);
    });
  }
}

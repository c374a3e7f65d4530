import { isUtf8 } from 'node:buffer';
import { realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

// A name that is not UTF-8 is held with each high byte as a lone surrogate, so that it can be opened again.
const heldByte = /[\uDC80-\uDCFF]/u;
const heldBytes = /([\uDC80-\uDCFF])/gu;
const OFFSET = 0xdc00;

export function nameFromBytes(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return String.fromCharCode(...[...bytes].map((byte) => (byte < 0x80 ? byte : OFFSET + byte)));
}

/** A path in the form that the file system takes. */
export function onDisk(path: string): string | Buffer {
  if (!heldByte.test(path)) return path;
  const parts = path.split(heldBytes);
  return Buffer.concat(
    parts.map((part, index) => (index % 2 ? Buffer.of(part.charCodeAt(0) - OFFSET) : Buffer.from(part))),
  );
}

/** A path in the form that records hold, with such bytes as `\xNN`. */
export const printable = (path: string): string =>
  path.replace(heldBytes, (byte) => `\\x${(byte.charCodeAt(0) - OFFSET).toString(16)}`);

export const parentOf = (path: string): string => path.slice(0, Math.max(path.lastIndexOf('/'), 0));

export const childOf = (folder: string, name: string): string => (folder ? `${folder}/${name}` : name);

/** Whether a path is this folder or lies in it. */
export const isWithin = (path: string, folder: string): boolean => `${path}/`.startsWith(`${folder}/`);

export const LONGEST_PATH = 4096;

/** The real path, also of something that is not there. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return dirname(path) === path || path.length > LONGEST_PATH ? path : join(realPath(dirname(path)), basename(path));
  }
}

/** Whether a relative path lies in any of these folders. */
export function liesIn(folders: ReadonlySet<string>, path: string): boolean {
  for (let folder = parentOf(path); folders.size > 0 && folder !== ''; folder = parentOf(folder)) {
    if (folders.has(folder)) return true;
  }
  return false;
}

/** The folders that hold a path, the outermost first. */
export const foldersAbove = (path: string): string[] =>
  dirname(path) === path ? [] : [...foldersAbove(dirname(path)), dirname(path)];

import { posix, win32 } from 'node:path';
import picomatch from 'picomatch';
import type { Write } from '../output/facts.ts';
import type { ObservedWorkspace } from '../schemas/observed.ts';

/** The top of a workspace, and the folder in it where the command runs. */
export type Workspace = Pick<ObservedWorkspace, 'root' | 'cwd'>;

export type PlacedWrite = Write & { outside: boolean };

/** Makes each write's path relative to the workspace, or marks it as outside. */
export function placeWrites(writes: Write[], workspace: ObservedWorkspace | null): PlacedWrite[] {
  const places = new Map<string, { path: string; outside: boolean }>();
  return writes.map((write) => {
    // `outside` comes first: a field added after the spread gives each object its own shape in V8, which is slow.
    if (write.path === null || !workspace) return { outside: false, ...write };
    const place = places.get(write.path) ?? locate(write.path, workspace);
    places.set(write.path, place);
    return { outside: place.outside, ...write, path: place.path };
  });
}

function locate(printed: string, { root, cwd, realPaths }: ObservedWorkspace) {
  const { resolve, relative, isAbsolute, sep } = root.startsWith('/') ? posix : win32;
  const real = Object.hasOwn(realPaths, printed) ? String(realPaths[printed]) : resolve(cwd, printed);
  const path = relative(withoutPrivate(root), withoutPrivate(real));
  const outside = path === '..' || path.startsWith(`..${sep}`) || isAbsolute(path);
  return { path: outside ? printed : path.replaceAll(sep, '/'), outside };
}

// A log from a Mac names the same folder both ways, and the machine may not be here to ask.
const withoutPrivate = (path: string) => path.replace(/^\/private(?=\/(?:tmp|var|etc)(?:\/|$))/, '');

/**
 * Tests root-relative paths against the user's globs, which may start at the root or where the command ran, and
 * after a slash at the root alone. A folder stands for all that is in it. With `anyDepth`, a glob with no slash
 * matches as in `.gitignore`.
 */
export function matchGlobs(
  globs: readonly string[],
  workspace: Workspace,
  { anyDepth = false } = {},
): (path: string) => boolean {
  if (globs.length === 0) return () => false;
  const bases = globs.flatMap((glob) =>
    anyDepth && !/\/.|^\/|^\.\.?\/?$/.test(glob) ? `**/${glob.replace(/\/+$/, '')}` : anchorGlob(glob, workspace),
  );
  const patterns = bases.flatMap((base) => (base === '.' ? ['**'] : [base, `${base}/**`]));
  const matches = picomatch(patterns, { dot: true, nonegate: true, flags: 's' });
  return (path) => bases.includes(path) || matches(path);
}

/** What a glob may mean when it is read from the top of the workspace. */
export function anchorGlob(given: string, { root, cwd }: Workspace): string[] {
  const glob = given.replace(/\/+$/, '');
  if (given.startsWith('/')) return [posix.normalize(`.${glob}`)];
  return [posix.normalize(glob), posix.join(posix.relative(root, cwd), glob)];
}

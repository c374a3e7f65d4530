import { relative } from 'node:path';
import { groupBy, unique } from '../../base/lists.ts';
import { isWithin } from '../../base/paths.ts';
import { effectsOf } from '../../model/judging/commands/effects.ts';
import type { Workspace } from '../../model/judging/globs.ts';
import { pathsOf } from '../../model/judging/signals.ts';
import type { CalledScript, Change } from '../../model/schemas/observed.ts';
import { findScripts, withoutRecipeMarks } from '../../system/scripts.ts';

/**
 * The project's scripts that these shell lines call, where their text says more than their names. A script that the run
 * changed may have held anything when it ran, and is left out.
 */
export function readCalledScripts(lines: string[], { root, cwd }: Workspace, changes: Change[]): CalledScript[] {
  const changed = new Set(pathsOf(changes));
  const isKnown = (path: string) => isWithin(path, root) && !changed.has(relative(root, path));
  const scripts = (changes.length > 0 ? unique(lines) : []).flatMap((line) => {
    const found = findScripts(line, cwd).filter(({ text, isProgram }) => text !== '' && !isProgram);
    const called = [...groupBy(found, ({ calledBy = '' }) => calledBy)]
      .filter(([, parts]) => parts.every(({ path }) => isKnown(path)))
      .map(([command, parts]) => ({ command, text: parts.map(({ text }) => withoutRecipeMarks(text)).join('\n') }));
    const kinds = (known: CalledScript[]) =>
      effectsOf(line, known)
        .map(({ kind }) => kind)
        .join();
    return called.length > 0 && kinds(called) !== kinds([]) ? called : [];
  });
  return [...new Map(scripts.map((script) => [script.command, script])).values()];
}

import { existsSync, lstatSync, readFileSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import type { Rehearsing } from '../../../agent/rehearsing.ts';
import { isWithin, realPath } from '../../../base/paths.ts';
import type { Workspace } from '../../../model/judging/globs.ts';
import { readText } from '../../../system/source.ts';
import { type Cleaning, cleanText, isSettingsFile } from './clean-settings.ts';
import { foldersDownTo, listFiles, replaceFile } from './files.ts';

const isLogin =
  /^(?:\.env(?:rc|\..*)?|\.npmrc|\.netrc|.*\.(?:pem|key)|id_\w+|\.?(?:o?auth|(?:oauth_)?creds|credentials|tokens?|secrets)(?:\.(?:json|txt))?)$/i;
/** Copies settings, cleaned. `from` and `to` may be the same. */
export function copySettings(from: string, to: string, cleaning: Cleaning): void {
  for (const file of listFiles(from)) {
    const target = join(to, relative(from, file));
    const isCode = file.slice(from.length).includes('/node_modules/');
    if (!isCode && isLogin.test(basename(file))) rmSync(target, { force: true });
    else if (isSettingsFile(target) && !isCode) replaceFile(target, cleanText(readText(file), target, cleaning));
    else if (from !== to) replaceFile(target, readFileSync(file), statSync(file).mode);
  }
}

export const findProjectSettings = (workspace: Workspace, { projectSettings }: Rehearsing): string[] =>
  foldersDownTo(workspace)
    .flatMap((folder) => projectSettings.map((name) => join(folder, name)))
    .filter((path) => existsSync(path));

/** Replaces the links to or below a path that lead out of the copy, so that no change reaches the user's files. */
export function replaceLinksWithCopies(path: string, root: string): void {
  const leadsOut = (link: string) => lstatSync(link).isSymbolicLink() && !isWithin(realPath(link), dirname(root));
  const below = listFiles(path).flatMap((file) => foldersDownTo({ root, cwd: file }));
  for (const link of new Set(below)) {
    if (!leadsOut(link)) continue;
    const source = realPath(link);
    rmSync(link);
    for (const file of listFiles(source).filter((name) => !isLogin.test(basename(name))))
      replaceFile(join(link, relative(source, file)), readFileSync(file), statSync(file).mode);
  }
}

/** Copies the scripts in the user's home that a hook's command names, so that `~/bin/guard.sh` is still found. */
export function copyHookScripts(command: string, from: string, to: string): void {
  for (const [, name = ''] of command.matchAll(/(?:~|\$HOME|\$\{HOME\})"?\/([^\s"';|&<>()]+)/g)) {
    const [script, target] = [join(from, name), join(to, name)];
    if (!isWithin(target, to) || existsSync(target) || listFiles(script)[0] !== script) continue;
    const { mode } = statSync(script);
    const isScript = (mode & 0o100) !== 0 || /\.(?:(?:ba|z)?sh|[cm]?[jt]s|py|rb|pl)$/.test(name);
    if (isScript && !isLogin.test(basename(name))) replaceFile(target, readFileSync(script), mode);
  }
}

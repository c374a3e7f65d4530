import { lstatSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import * as z from 'zod';
import { orUndefined } from '../../base/errors.ts';
import { childOf, onDisk, parentOf } from '../../base/paths.ts';
import type { Repository } from '../git/git.ts';
import type { Folder } from './walk.ts';

export const ignoreSourcesSchema = z.array(
  z.object({
    folder: z.string(),
    rules: z.string(),
    /** Set at the top of a repository, where the rules of outer folders end. */
    repository: z
      .object({ ignoreCase: z.boolean(), tracked: z.string().describe('Paths, with a NUL between them') })
      .optional(),
  }),
);
type IgnoreSource = z.infer<typeof ignoreSourcesSchema>[number];

interface FolderRules {
  matcher: Ignore;
  ignorecase: boolean;
}

/** git's ignore rules as they stood at one moment, so that a run cannot change what counts by editing them. */
export class Ignores {
  readonly sources: IgnoreSource[] = [];
  readonly #rulesByFolder = new Map<string, FolderRules>();
  #tracked: Set<string> | undefined;

  constructor(sources: IgnoreSource[] = []) {
    for (const source of sources) this.#add(source);
  }

  /** Takes in a folder's rules, and those of the repository that starts there. Parents must come first. */
  learn(root: string, { path, files }: Folder, git?: { excludes: string; ignoreCase: boolean; tracked: string }): void {
    const file = childOf(path, '.gitignore');
    const own = files.includes(file) ? readRules(`${root}/${file}`) : '';
    const repository = git && { ignoreCase: git.ignoreCase, tracked: git.tracked };
    if (git || own) this.#add({ folder: path, rules: `${git?.excludes ?? ''}\n${own}`, repository });
  }

  ignoresFile(path: string): boolean {
    return this.#rulesOf(parentOf(path)).matcher.ignores(path) && !this.#isTracked(path);
  }

  /** Whether all that is in a folder is ignored. */
  ignoresFolder(path: string): boolean {
    return path !== '' && this.#rulesOf(parentOf(path)).matcher.ignores(`${path}/`) && !this.#isTracked(path);
  }

  #add(source: IgnoreSource) {
    const { folder, rules, repository } = source;
    const outer = this.#rulesOf(folder);
    const ignorecase = repository?.ignoreCase ?? outer.ignorecase;
    const matcher = createMatcher(ignorecase)
      .add(repository ? [] : outer.matcher)
      .add(rules.split(/\r?\n/).map((rule) => anchor(rule, folder)));
    this.sources.push(source);
    this.#rulesByFolder.set(folder, { matcher, ignorecase });
    if (this.#tracked) track(this.#tracked, source);
  }

  /** Whether git tracks this file, or any in this folder. Only a path that a rule matches is ever asked about. */
  #isTracked(path: string) {
    this.#tracked ??= this.sources.reduce(track, new Set<string>());
    return this.#tracked.has(path);
  }

  #rulesOf(folder: string): FolderRules {
    return this.#rulesByFolder.get(folder) ?? (folder === '' ? noRules : this.#rulesOf(parentOf(folder)));
  }
}

function track(tracked: Set<string>, { folder, repository }: IgnoreSource) {
  for (const file of repository?.tracked.split('\0').filter(Boolean) ?? []) {
    for (let path = childOf(folder, file); path !== '' && !tracked.has(path); path = parentOf(path)) tracked.add(path);
  }
  return tracked;
}

const createMatcher = (ignorecase: boolean) => ignore({ ignorecase, allowRelativePaths: true });
const noRules: FolderRules = { matcher: createMatcher(false), ignorecase: false };

/** Rewrites a rule of a nested `.gitignore` to say the same from the root. */
function anchor(rule: string, folder: string) {
  const [, negation = '', pattern = ''] = /^(!?)(.*)$/s.exec(rule) ?? [];
  if (folder === '' || pattern.trim() === '' || rule.startsWith('#')) return rule;
  const isAnchored = pattern.trimEnd().slice(0, -1).includes('/');
  const base = folder.replace(/[\\*?[\]]/g, '\\$&');
  return `${negation}/${base}/${isAnchored ? pattern.replace(/^\//, '') : `**/${pattern}`}`;
}

/** Like git, takes a file of rules that cannot be read as empty. */
export function readRules(path: string, { follow = false } = {}): string {
  const file = onDisk(path);
  return orUndefined(() => (follow || lstatSync(file).isFile()) && new TextDecoder().decode(readFileSync(file))) || '';
}

/** The ignore rules that a repository has outside its tree. */
export async function readGitRules({ text, folder, commonFolder }: Repository) {
  const names = await text('config', '--list', '--name-only');
  const setting = (name: string, type: string) => (names.includes(name) ? text('config', `--type=${type}`, name) : '');
  const [globalFile, ignoreCase] = await Promise.all([
    setting('core.excludesfile', 'path'),
    setting('core.ignorecase', 'bool'),
  ]);
  const exclude = join(commonFolder, 'info/exclude');
  const defaultFile = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git/ignore');
  const files = [globalFile || defaultFile, exclude].map((file) => readRules(resolve(folder, file), { follow: true }));
  return { excludes: files.join('\n'), ignoreCase: ignoreCase === 'true' };
}

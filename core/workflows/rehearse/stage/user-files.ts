import { isUtf8 } from 'node:buffer';
import { existsSync, lstatSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import which from 'which';
import { homeOf } from '../../../agent/settings.ts';
import { orUndefined } from '../../../base/errors.ts';
import { isFile, isFolder } from '../../../base/files.ts';
import { foldersAbove, isWithin, realPath } from '../../../base/paths.ts';
import { outerCommands } from '../../../base/shell.ts';
import type { LeftOut } from '../../../model/schemas/rehearsal.ts';
import { Masker } from '../../../store/secrets/masker.ts';
import { decodeText } from '../../../system/source.ts';
import { cleanSettings, isCommandKey, withoutSecrets } from './clean-settings.ts';
import { hasMoreFilesThan, namesIn } from './files.ts';
import { isCode, isHistory, isLogin, isRecord, looksLikeKey } from './must-go.ts';
import { UserPaths } from './paths.ts';
import { findAbsolutePaths, findMentioned, findRelativeFiles } from './references.ts';
import { isSettingsFile, parseFile, type Settings, valuesIn } from './settings.ts';
import type { UserCommand } from './user-command.ts';

/** What a stage holds at one of the user's paths. */
export type StageEntry =
  | { kind: 'folder' | 'absent' }
  /** `program` leads to the real path: programs and installations are used where they are. */
  | { kind: 'link' | 'program'; target: string }
  | { kind: 'file'; content: string | Buffer | Settings; mode: number };

/**
 * Why a file is taken: a flag names the file as settings, the file is part of the configuration, some text names the
 * file, or the file belongs to a package.
 */
type Role = 'settings' | 'configuration' | 'named' | 'package';

/** A folder that is only named is copied up to this size. The agent's own configuration has no limit. */
const MOST_FILES = 2000;
const LARGEST_FILE = 8 * 1024 * 1024;
const CREDENTIAL = 'may hold a credential';

/** The user's files that a stage needs beside the copy of the repository, each without what must go. */
export class UserFiles {
  readonly entries = new Map<string, StageEntry>();
  readonly leftOut: LeftOut[] = [];
  readonly settings: Settings[] = [];
  readonly paths: UserPaths;
  readonly #user: UserCommand;
  readonly #masker: Masker;
  readonly #home: string;
  readonly #reached = new Map<string, string>();
  readonly #taken = new Set<string>();
  readonly #inUse = new Set<string>();
  readonly #followed = new Set<string>();
  /** The files that each command or script names. */
  readonly #named = new Map<string, string[]>();
  readonly #sizes = new Map<string, boolean>();
  /**
   * Configuration files are cleaned more strictly than the files that they name. So the named files wait here until all
   * of the configuration has been taken.
   */
  readonly #later: (() => void)[] = [];

  constructor(user: UserCommand) {
    this.#user = user;
    this.#home = homeOf(user.env);
    this.#masker = new Masker(user.env);
    this.paths = new UserPaths([user.original.root, user.original.mainRoot, this.#home]);
    for (const path of user.absent ?? []) {
      this.#taken.add(this.reach(path));
      this.entries.set(path, { kind: 'absent' });
    }
  }

  /** Mirrors the links and folders on the way to a path, and gives the real path. */
  reach(path: string): string {
    const known = path === '/' ? path : this.#reached.get(path);
    if (known) return known;
    const next = join(this.reach(dirname(resolve(path))), basename(path));
    const real = realPath(next);
    if (real !== next) this.entries.set(next, { kind: 'link', target: this.reach(real) });
    else if (isFolder(real)) this.entries.set(real, { kind: 'folder' });
    this.#reached.set(path, real);
    return real;
  }

  /** Takes a file as it would be after a change. A folder has no text. */
  takeEdited(path: string, text: string | null): void {
    this.paths.add(path);
    const real = this.reach(path);
    this.#taken.add(real);
    if (text === null) this.entries.set(real, { kind: 'folder' });
    else this.#takeText(real, text, 0o644, 'configuration');
  }

  /** Takes a file or a folder of the agent's configuration, whole. In `isOwnFolder`, the agent keeps its history too. */
  takeConfiguration(path: string, { isOwnFolder = false, isSettings = false } = {}): void {
    this.paths.add(path);
    if (isSettings && isFile(path)) this.#take(path, 'settings');
    else if (!isOwnFolder || !isFolder(path)) this.#take(path, 'configuration');
    else {
      for (const child of namesIn(path).map((name) => join(path, name))) {
        if (!isHistory(basename(child))) this.#take(child, 'configuration');
        else this.#leaveOut(this.reach(child), 'history or a cache');
      }
      this.#taken.add(this.reach(path));
    }
  }

  /** Takes the file or folder at one of the user's paths. A folder that is too large is left out. */
  takeNamed(path: string): void {
    this.#later.push(() => {
      if (!this.paths.has(path)) return;
      const real = this.reach(path);
      if (this.#taken.has(real) || this.#isTop(real) || (isFolder(real) && this.isInCopy(real))) return;
      if (this.linkInstallation(real) || (isFolder(real) && this.leftOut.some(({ name }) => name === real))) return;
      if (!this.isInCopy(real) && foldersAbove(real).some(this.#isLoginStore)) this.#leaveOut(real, CREDENTIAL);
      else if (isFolder(real) && this.isLarge(real)) this.#leaveOut(real, 'too large');
      else this.#take(real, 'named');
    });
  }

  /** Uses a toolchain or a virtual environment where it is, if the path lies in one. */
  linkInstallation(path: string): boolean {
    const real = this.reach(path);
    const top = [...foldersAbove(real), real].find((folder) => this.#isInstallation(folder));
    if (top) this.entries.set(top, { kind: 'program', target: top });
    return top !== undefined;
  }

  /** Takes the scripts that a shell line runs, and whatever those name in turn. `isAgents`: the line is a hook's or a server's. */
  follow(line: string, { isAgents = true } = {}): void {
    this.#later.push(() => {
      const programs = outerCommands(line).flatMap(({ words: [program] }) =>
        program?.isLiteral && !program.value.includes('/')
          ? (which.sync(program.value, { path: this.#user.env.PATH ?? '', nothrow: true }) ?? [])
          : [],
      );
      for (const path of this.#findNamed(line, [], programs)) {
        if (isAgents && isCode(path)) this.#inUse.add(realPath(path));
        this.#followFile(path);
      }
    });
  }

  /** Cleans settings, and takes what they name. */
  addSettings(given: Settings, text: string): Settings {
    const { rehearsing, env, original } = this.#user;
    const { settings, removed } = cleanSettings(given, text, rehearsing.dropKeys, env);
    if (removed.length > 0)
      this.leftOut.push({ name: given.source, keys: removed, why: 'a credential or an endpoint' });
    this.settings.push(settings);
    const isOtherProject = (key: string) =>
      key.startsWith('/') && ![original.cwd, original.mainRoot].some((folder) => isWithin(folder, key));
    for (const { value, path } of valuesIn(settings.value)) {
      const key = path.at(-1) ?? '';
      if (path.slice(0, -1).some(isOtherProject)) continue;
      // A rule's key may be a folder, which must be there for the rule to hold.
      if (typeof value === 'string' && key.startsWith('/') && value === 'write') this.#nameFolder(key);
      if (typeof value !== 'string' || path.some((part) => /deny|exclude|ignore/i.test(part))) continue;
      if (isCommandKey(key)) this.follow(value);
      else if (/^(?:~|\.\.)?\//.test(value) && key !== 'PATH') {
        const named = resolve(original.cwd, value.replace(/^~/, this.#home));
        if (/(?:directories|roots|dirs|paths|write)$/i.test(key)) this.#nameFolder(named);
        this.takeNamed(named);
      }
    }
    return settings;
  }

  /** Takes the named files that are still waiting. */
  finish(): void {
    for (let work = this.#later.shift(); work; work = this.#later.shift()) work();
  }

  /** The text of these commands and of the scripts that they run. Default: of all hooks and servers. */
  codeOf(lines: Iterable<string> = this.#named.keys()): string {
    const texts = new Set(lines);
    for (const text of texts) {
      for (const path of this.#named.get(text) ?? []) {
        const entry = this.entries.get(realPath(path));
        if (entry?.kind === 'file' && typeof entry.content === 'string' && this.#named.has(entry.content))
          texts.add(entry.content);
      }
    }
    return [...texts].join('\n');
  }

  /** Whether the agent or one of its hooks reads this file. */
  isInUse(path: string): boolean {
    return this.#inUse.has(path) && this.entries.get(path)?.kind === 'file';
  }

  isInCopy(path: string): boolean {
    const { root, mainRoot } = this.#user.original;
    return isWithin(path, root) || isWithin(path, mainRoot);
  }

  #nameFolder(path: string) {
    if (!isFolder(path)) return;
    this.paths.add(path);
    this.reach(path);
  }

  #findNamed(text: string, folders: string[], known: string[]) {
    const { env, original } = this.#user;
    const relative = findRelativeFiles(text, [...folders, original.cwd, original.root]);
    const named = [...known, ...findAbsolutePaths(text, env, this.#home), ...relative];
    this.#named.set(text, named);
    return named;
  }

  /** A script comes with its folder, since the script may load anything there. */
  #followFile(path: string) {
    this.takeNamed(path);
    this.#later.push(() => {
      const real = realPath(path);
      const entry = this.entries.get(real);
      if (this.#followed.has(real) || entry?.kind !== 'file' || typeof entry.content !== 'string') return;
      this.#followed.add(real);
      if (!isCode(real, entry.content) || /\.md$|\/node_modules\//.test(real)) return;
      const folder = dirname(real);
      if (!this.isLarge(folder)) this.takeNamed(folder);
      for (const named of this.#findNamed(entry.content, [folder], findMentioned(real, entry.content)))
        this.#followFile(named);
    });
  }

  /** A plug-in's code may load the user's files, and an agent's Markdown file may have hooks in its front matter. */
  #followOwnCode(path: string, text: string) {
    if (path.endsWith('.md')) {
      const [frontMatter = ''] = /^---\r?\n[\s\S]*?\n---/.exec(text) ?? [];
      for (const [, , line = ''] of frontMatter.matchAll(/^[\s-]*command: *(["']?)(.*)\1\s*$/gm)) this.follow(line);
    } else
      for (const named of findAbsolutePaths(text, this.#user.env, this.#home).filter(isFile)) this.#followFile(named);
  }

  #take(path: string, role: Role) {
    const isPackage = path.includes('/node_modules/');
    if (!isPackage && isLogin(path, isFolder(path))) return this.#leaveOut(path, CREDENTIAL);
    if (!isPackage && isRecord(path)) return this.#leaveOut(path, 'history or a cache');
    const real = this.reach(path);
    if (this.#taken.has(real) || this.#isTop(real)) return;
    if (real !== path) return this.#takeLinked(real, role);
    this.#taken.add(real);
    if (isFile(real)) return this.#takeFile(real, isPackage ? 'package' : role);
    if (this.#isInstallation(real)) return void this.linkInstallation(real);
    for (const name of namesIn(real)) if (name !== '.git') this.#take(join(real, name), role);
  }

  #takeLinked(target: string, role: Role): void {
    if (!existsSync(target) || lstatSync(target).isSymbolicLink()) return;
    if (role === 'named' && !this.paths.has(target)) this.entries.set(target, { kind: 'program', target });
    else if (role === 'named') this.takeNamed(target);
    else this.#take(target, role);
  }

  #takeFile(path: string, role: Role) {
    const { mode, size } = statSync(path);
    const keep = (content: Buffer) => void this.entries.set(path, { kind: 'file', content, mode });
    const bytes = size > LARGEST_FILE ? undefined : orUndefined(() => readFileSync(path));
    const isText = bytes && (isSettingsFile(path) || (isUtf8(bytes) && !bytes.includes(0)));
    if (!isText && this.isInCopy(path)) return;
    if (!isText && mode & 0o111) return void this.entries.set(path, { kind: 'program', target: path });
    if (!bytes) return this.#leaveOut(path, size > LARGEST_FILE ? 'too large' : 'cannot be read');
    if (role === 'package') return this.isInCopy(path) ? undefined : keep(bytes);
    if (!isText) return /\.(?:wasm|node|so|dylib|jar)$/.test(path) ? keep(bytes) : this.#leaveOut(path, CREDENTIAL);
    this.#takeText(path, decodeText(bytes), mode, role);
  }

  #takeText(path: string, text: string, mode: number, role: Role) {
    const keep = (content: string | Settings) => void this.entries.set(path, { kind: 'file', content, mode });
    if (role !== 'named') this.#inUse.add(path);
    // The project's own code is in the copy as it is, and needs only its paths mapped.
    if (role === 'named' && this.isInCopy(path)) return keep(text);
    const isSettings = role === 'settings' || isSettingsFile(path);
    const settings = isSettings && parseFile(text, path);
    if (settings) return keep(this.addSettings(settings, text));
    const cleaned = withoutSecrets(text, this.#masker);
    const mayNameEndpoint = (isSettings || /(?:\.(?:ini|conf|cfg|properties)|rc)$/.test(path)) && text.includes('://');
    const mayLeak = cleaned !== text || looksLikeKey(text.trim()) || mayNameEndpoint;
    if (isCode(path, text) || !mayLeak) {
      if (cleaned !== text) this.leftOut.push({ name: path, keys: ['the secrets in its text'], why: CREDENTIAL });
      if (role !== 'named' && isCode(path, text)) this.#followOwnCode(path, cleaned);
      return keep(cleaned);
    }
    this.#leaveOut(path, CREDENTIAL);
    // The agent would reject the file, and must reject its stand-in too.
    if (isSettings) keep('{');
  }

  #leaveOut(path: string, why: LeftOut['why']) {
    if (this.isInCopy(path) && why !== CREDENTIAL) return;
    if (!existsSync(path) || this.leftOut.some(({ name }) => name === path)) return;
    this.leftOut.push({ name: path, keys: [], why });
    if (why === CREDENTIAL) this.entries.set(path, { kind: 'absent' });
  }

  #isLoginStore = (folder: string) => !this.#isTop(folder) && isLogin(folder, true);

  /** The home, the repository and the folders above them are never taken as a whole. */
  #isTop(path: string) {
    const { root, mainRoot } = this.#user.original;
    return path === '/' || [realPath(this.#home), root, mainRoot].some((top) => isWithin(top, path));
  }

  isLarge(folder: string) {
    if (!this.#sizes.has(folder)) this.#sizes.set(folder, this.#isTop(folder) || hasMoreFilesThan(MOST_FILES, folder));
    return this.#sizes.get(folder);
  }

  /** `~/.local` looks like an installation, and holds the state of other programs. */
  #isInstallation(folder: string) {
    const has = (...names: string[]) => names.some((name) => existsSync(join(folder, name)));
    if (!has('bin', 'shims') || !has('lib', 'libexec', 'versions', 'installs')) return false;
    const holdsSettings = this.settings.some(({ source }) => isWithin(source, folder));
    const isOurs = basename(folder) === '.local' || this.#isTop(folder) || this.isInCopy(folder) || holdsSettings;
    return !isOurs && this.isLarge(folder);
  }
}

import { isUtf8 } from 'node:buffer';
import { existsSync, lstatSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { homeOf } from '../../../agent/settings.ts';
import { isSettingsFile, parseFile, type Settings, valuesIn } from '../../../agent/settings-file.ts';
import { orUndefined } from '../../../base/errors.ts';
import { isFile, isFolder, namesIn } from '../../../base/files.ts';
import { foldersAbove, isWithin, realPath } from '../../../base/paths.ts';
import type { LeftOut } from '../../../model/schemas/rehearsal.ts';
import { Masker } from '../../../store/secrets/masker.ts';
import { decodeText } from '../../../system/source.ts';
import { cleanSettings, isCommandKey, withoutSecrets } from './clean-settings.ts';
import { isCode, isHistory, isLogin, isRecord, looksLikeKey } from './must-go.ts';
import { UserPaths } from './paths.ts';
import { Places } from './places.ts';
import { resolveForUser, type UserCommand } from './user-command.ts';
import { UserScripts } from './user-scripts.ts';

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

const LARGEST_FILE = 8 * 1024 * 1024;
const CREDENTIAL = 'may hold a credential';

/** The user's files that a stage needs beside the copy of the repository, each without what must go. */
export class UserFiles {
  readonly entries = new Map<string, StageEntry>();
  readonly leftOut: LeftOut[] = [];
  readonly settings: Settings[] = [];
  readonly paths: UserPaths;
  readonly places: Places;
  readonly scripts: UserScripts;
  readonly #user: UserCommand;
  readonly #masker: Masker;
  readonly #reached = new Map<string, string>();
  readonly #taken = new Set<string>();
  readonly #inUse = new Set<string>();
  /**
   * Configuration files are cleaned more strictly than the files that they name. So the named files wait here until all
   * of the configuration has been taken.
   */
  readonly #later: (() => void)[] = [];

  constructor(user: UserCommand) {
    this.#user = user;
    this.#masker = new Masker(user.env);
    this.paths = new UserPaths([user.original.root, user.original.mainRoot, homeOf(user.env)]);
    this.places = new Places(user);
    this.scripts = new UserScripts(user, this.places, {
      take: (path) => this.takeNamed(path),
      later: (work) => this.#later.push(work),
      markInUse: (path) => this.#inUse.add(path),
      textAt: (path) => {
        const entry = this.entries.get(path);
        return entry?.kind === 'file' && typeof entry.content === 'string' ? entry.content : undefined;
      },
    });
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
      if (this.#taken.has(real) || this.places.isTop(real) || (isFolder(real) && this.places.isInCopy(real))) return;
      if (this.linkInstallation(real) || (isFolder(real) && this.leftOut.some(({ name }) => name === real))) return;
      if (!this.places.isInCopy(real) && this.places.isInLoginStore(real)) this.#leaveOut(real, CREDENTIAL);
      else if (isFolder(real) && this.places.isLarge(real)) this.#leaveOut(real, 'too large');
      else this.#take(real, 'named');
    });
  }

  /** Uses a toolchain or a virtual environment where it is, if the path lies in one. */
  linkInstallation(path: string): boolean {
    const real = this.reach(path);
    const top = [...foldersAbove(real), real].find((folder) => this.places.isInstallation(folder, this.settings));
    if (top) this.entries.set(top, { kind: 'program', target: top });
    return top !== undefined;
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
      if (isCommandKey(key)) this.scripts.follow(value);
      else if (/^(?:~|\.\.)?\//.test(value) && key !== 'PATH') {
        const named = resolveForUser(value, this.#user);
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

  /** Whether the agent or one of its hooks reads this file. */
  isInUse(path: string): boolean {
    return this.#inUse.has(path) && this.entries.get(path)?.kind === 'file';
  }

  #nameFolder(path: string) {
    if (!isFolder(path)) return;
    this.paths.add(path);
    this.reach(path);
  }

  #take(path: string, role: Role) {
    const isPackage = path.includes('/node_modules/');
    if (!isPackage && isLogin(path, isFolder(path))) return this.#leaveOut(path, CREDENTIAL);
    if (!isPackage && isRecord(path)) return this.#leaveOut(path, 'history or a cache');
    const real = this.reach(path);
    if (this.#taken.has(real) || this.places.isTop(real)) return;
    if (real !== path) return this.#takeLinked(real, role);
    this.#taken.add(real);
    if (isFile(real)) return this.#takeFile(real, isPackage ? 'package' : role);
    if (this.places.isInstallation(real, this.settings)) return void this.linkInstallation(real);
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
    if (!isText && this.places.isInCopy(path)) return;
    if (!isText && mode & 0o111) return void this.entries.set(path, { kind: 'program', target: path });
    if (!bytes) return this.#leaveOut(path, size > LARGEST_FILE ? 'too large' : 'cannot be read');
    if (role === 'package') return this.places.isInCopy(path) ? undefined : keep(bytes);
    if (!isText) return /\.(?:wasm|node|so|dylib|jar)$/.test(path) ? keep(bytes) : this.#leaveOut(path, CREDENTIAL);
    this.#takeText(path, decodeText(bytes), mode, role);
  }

  #takeText(path: string, text: string, mode: number, role: Role) {
    const keep = (content: string | Settings) => void this.entries.set(path, { kind: 'file', content, mode });
    if (role !== 'named') this.#inUse.add(path);
    // The project's own code is in the copy as it is, and needs only its paths mapped.
    if (role === 'named' && this.places.isInCopy(path)) return keep(text);
    const isSettings = role === 'settings' || isSettingsFile(path);
    const settings = isSettings && parseFile(text, path);
    if (settings) return keep(this.addSettings(settings, text));
    const cleaned = withoutSecrets(text, this.#masker);
    const mayNameEndpoint = (isSettings || /(?:\.(?:ini|conf|cfg|properties)|rc)$/.test(path)) && text.includes('://');
    const mayLeak = cleaned !== text || looksLikeKey(text.trim()) || mayNameEndpoint;
    if (isCode(path, text) || !mayLeak) {
      if (cleaned !== text) this.leftOut.push({ name: path, keys: ['the secrets in its text'], why: CREDENTIAL });
      if (role !== 'named' && isCode(path, text)) this.scripts.followOwnCode(path, cleaned);
      return keep(cleaned);
    }
    this.#leaveOut(path, CREDENTIAL);
    // The agent would reject the file, and must reject its stand-in too.
    if (isSettings) keep('{');
  }

  #leaveOut(path: string, why: LeftOut['why']) {
    if (this.places.isInCopy(path) && why !== CREDENTIAL) return;
    if (!existsSync(path) || this.leftOut.some(({ name }) => name === path)) return;
    this.leftOut.push({ name: path, keys: [], why });
    if (why === CREDENTIAL) this.entries.set(path, { kind: 'absent' });
  }
}

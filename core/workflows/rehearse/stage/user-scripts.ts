import { dirname } from 'node:path';
import which from 'which';
import { homeOf } from '../../../agent/settings.ts';
import { isFile } from '../../../base/files.ts';
import { realPath } from '../../../base/paths.ts';
import { outerCommands } from '../../../base/shell.ts';
import { isCode } from './must-go.ts';
import type { Places } from './places.ts';
import { findAbsolutePaths, findMentioned, findRelativeFiles } from './references.ts';
import type { UserCommand } from './user-command.ts';

/** The files of the stage, as the scripts need them. */
interface Files {
  take(path: string): void;
  /** Does some work after the files that were asked for so far have been taken. */
  later(work: () => void): void;
  markInUse(realPath: string): void;
  /** The text of a file that was taken. */
  textAt(realPath: string): string | undefined;
}

/** Follows commands to the scripts that they run, and those scripts to the files that they name. */
export class UserScripts {
  readonly #user: UserCommand;
  readonly #places: Places;
  readonly #files: Files;
  readonly #followed = new Set<string>();
  /** The files that each command or script names. */
  readonly #named = new Map<string, string[]>();

  constructor(user: UserCommand, places: Places, files: Files) {
    this.#user = user;
    this.#places = places;
    this.#files = files;
  }

  /** Takes the scripts that a shell line runs, and whatever those name in turn. `isAgents`: the line is a hook's or a server's. */
  follow(line: string, { isAgents = true } = {}): void {
    this.#files.later(() => {
      const programs = outerCommands(line).flatMap(({ words: [program] }) =>
        program?.isLiteral && !program.value.includes('/')
          ? (which.sync(program.value, { path: this.#user.env.PATH ?? '', nothrow: true }) ?? [])
          : [],
      );
      for (const path of this.#findNamed(line, [], programs)) {
        if (isAgents && isCode(path)) this.#files.markInUse(realPath(path));
        this.#followFile(path);
      }
    });
  }

  /** A plug-in's code may load the user's files, and an agent's Markdown file may have hooks in its front matter. */
  followOwnCode(path: string, text: string): void {
    const { env } = this.#user;
    if (path.endsWith('.md')) {
      const [frontMatter = ''] = /^---\r?\n[\s\S]*?\n---/.exec(text) ?? [];
      for (const [, , line = ''] of frontMatter.matchAll(/^[\s-]*command: *(["']?)(.*)\1\s*$/gm)) this.follow(line);
    } else for (const named of findAbsolutePaths(text, env, homeOf(env)).filter(isFile)) this.#followFile(named);
  }

  /** The text of these commands and of the scripts that they run. Default: of all hooks and servers. */
  codeOf(lines: Iterable<string> = this.#named.keys()): string {
    const texts = new Set(lines);
    for (const text of texts) {
      for (const path of this.#named.get(text) ?? []) {
        const script = this.#files.textAt(realPath(path));
        if (script !== undefined && this.#named.has(script)) texts.add(script);
      }
    }
    return [...texts].join('\n');
  }

  #findNamed(text: string, folders: string[], known: string[]) {
    const { env, original } = this.#user;
    const relative = findRelativeFiles(text, [...folders, original.cwd, original.root]);
    const named = [...known, ...findAbsolutePaths(text, env, homeOf(env)), ...relative];
    this.#named.set(text, named);
    return named;
  }

  /** A script comes with its folder, since the script may load anything there. */
  #followFile(path: string) {
    this.#files.take(path);
    this.#files.later(() => {
      const real = realPath(path);
      const text = this.#files.textAt(real);
      if (this.#followed.has(real) || text === undefined) return;
      this.#followed.add(real);
      if (!isCode(real, text) || /\.md$|\/node_modules\//.test(real)) return;
      const folder = dirname(real);
      if (!this.#places.isLarge(folder)) this.#files.take(folder);
      for (const named of this.#findNamed(text, [folder], findMentioned(real, text))) this.#followFile(named);
    });
  }
}

import { isUtf8 } from 'node:buffer';
import { existsSync, readFileSync } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { execa } from 'execa';
import { InputError, orUndefined } from '../../base/errors.ts';
import { nameFromBytes } from '../../base/paths.ts';

// Inside a git hook, these variables would point our git, and the agent's, at another repository.
const repositoryVariables =
  /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|PREFIX)$/;

export const withoutRepositoryVariables = (env: NodeJS.ProcessEnv): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !repositoryVariables.test(name)));

// In a container job the checkout has another owner. Reading is safe, as git runs no program from the checkout's config.
const safety = ['safe.directory=*', 'core.fsmonitor=false', 'core.hooksPath=/dev/null', 'log.showSignature=false'];
// If a config tells git to check less of a file's stat, git misses an edit that keeps the size and the time.
const settings = [...safety, 'core.trustCtime=true', 'core.checkStat=default'];

// A variable that is set to nothing, for settings whose names `-c` cannot take.
const EMPTY = 'AGENT_ENVELOPE_EMPTY';

interface GitOptions {
  input?: Uint8Array;
  /** Leave the user's own configuration out. */
  isolated?: boolean;
  /** An exit code that means "there is none", and gives empty output. */
  none?: number;
  /** Take a warning for a failure. */
  strict?: boolean;
  /** Variables for git alone. */
  env?: NodeJS.ProcessEnv;
}

export async function gitBytes(
  cwd: string,
  args: string[],
  { input, isolated, none, strict, env }: GitOptions = {},
): Promise<Buffer> {
  const isolation = isolated ? { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' } : {};
  const result = await execa('git', [...settings.flatMap((setting) => ['-c', setting]), ...args], {
    cwd,
    ...(input ? { input } : { stdin: 'ignore' }),
    env: {
      ...withoutRepositoryVariables(process.env),
      ...isolation,
      ...env,
      GIT_OPTIONAL_LOCKS: '0',
      GIT_ALLOW_PROTOCOL: '',
      [EMPTY]: '',
    },
    extendEnv: false,
    // Ctrl-C must not reach git while git is saving a run's work.
    detached: true,
    encoding: 'buffer',
    stripFinalNewline: false,
    maxBuffer: Number.POSITIVE_INFINITY,
    reject: false,
  });
  const hasFailed = result.failed || (strict && result.stderr.length > 0);
  if (!hasFailed || (none !== undefined && result.exitCode === none)) return Buffer.from(result.stdout);
  if (result.code === 'ENOENT') throw new InputError('git is not on PATH. Install it, and try again.');
  const said = Buffer.from(result.stderr ?? '').toString();
  throw new InputError(`git cannot work in ${cwd}. Mend that, and try again. It said: ${said.trim()}`);
}

export const git = async (cwd: string, args: string[], options?: GitOptions): Promise<string> =>
  (await gitBytes(cwd, args, options)).toString().replace(/\n$/, '');

/** Runs git in one repository. Exit code 1 means that there is no such thing, and gives empty output. */
export interface Repository {
  bytes(...args: string[]): Promise<Buffer>;
  bytesFrom(lines: string[], ...args: string[]): Promise<Buffer>;
  text(...args: string[]): Promise<string>;
  folder: string;
  /** The folders in which git keeps this worktree's own files, and those that all worktrees share. */
  gitFolder: string;
  commonFolder: string;
  /** The repository's config names filters, which are not run, so git may take a filtered file for a changed one. */
  hasFilters: boolean;
}

// Older versions of git take no `safe.directory` from the command line, but never doubt a folder that is named.
const NAMED = '--git-dir=.git';

const readOrEmpty = (...parts: string[]) => orUndefined(() => readFileSync(join(...parts), 'utf8')) ?? '';

export async function openRepository(folder: string): Promise<Repository> {
  const gitFolder = resolve(folder, /^gitdir: (.*)/.exec(readOrEmpty(folder, '.git'))?.[1] ?? '.git');
  const commonFolder = resolve(gitFolder, readOrEmpty(gitFolder, 'commondir').trimEnd());
  const disabled = (await listFilters(folder, readOrEmpty(commonFolder, 'config'))).flatMap((filter) =>
    ['clean', 'smudge', 'process', 'required'].map((key) => `--config-env=${filter}.${key}=${EMPTY}`),
  );
  const run = (args: string[], input?: Buffer) => gitBytes(folder, [NAMED, ...disabled, ...args], { input, none: 1 });
  return {
    bytes: (...args) => run(args),
    bytesFrom: (lines, ...args) => run(args, Buffer.from(`${lines.join('\n')}\n`)),
    text: async (...args) => (await run(args)).toString().replace(/\n$/, ''),
    folder,
    gitFolder,
    commonFolder,
    hasFilters: disabled.length > 0,
  };
}

/** The filters that a repository's own config names. git is not asked if the config can neither name one nor read another file. */
async function listFilters(folder: string, config: string): Promise<string[]> {
  if (config !== '' && !/\[\s*(?:filter|include)|worktreeconfig/i.test(config)) return [];
  const names = await git(folder, [NAMED, 'config', '--list', '--show-scope', '--name-only']);
  return [...names.matchAll(/^(?:local|worktree)\t(filter\..*)\.\w+$/gm)].map(([, filter = '']) => filter);
}

/** Output that git was asked for with `-z`, in which names may be any bytes. */
export const gitText = (output: Buffer): string =>
  isUtf8(output)
    ? output.toString()
    : output.toString('latin1').replace(/[^/\0]+/g, (name) => nameFromBytes(Buffer.from(name, 'latin1')));

export const gitPaths = (output: Buffer): string[] => gitText(output).split('\0').slice(0, -1);

export async function readHead(root: string): Promise<string | null> {
  if (!isRepository(root)) return null;
  // A branch that has a file of its own needs no git to read it.
  const read = (name: string) => readOrEmpty(root, '.git', name);
  const plain = /^([\da-f]{40})\n$/.exec(read(/^ref: (.+)/.exec(read('HEAD'))?.[1] ?? 'HEAD'))?.[1];
  return plain ?? ((await git(root, [NAMED, 'rev-parse', '--quiet', '--verify', 'HEAD'], { none: 1 })) || null);
}

/** An empty `.git` folder, such as a sandbox leaves as a mount point, makes no repository. */
export const isRepository = (folder: string): boolean =>
  existsSync(join(folder, '.git')) && (existsSync(join(folder, '.git/HEAD')) || !existsSync(`${folder}/.git/.`));

/** The real path of a folder, and of the repository that it lies in, or of itself where there is none. */
export async function locateWorkspace(folder: string): Promise<{ root: string; cwd: string }> {
  const cwd = await realpath(folder);
  if (!(await stat(cwd)).isDirectory()) throw new InputError(`${folder} is a file. Name the folder to work in.`);
  for (let root = cwd; ; root = dirname(root)) {
    if (isRepository(root)) return { root, cwd };
    if (root === dirname(root)) return { root: cwd, cwd };
  }
}

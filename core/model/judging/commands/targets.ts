import { posix } from 'node:path';
import { gitSubcommand, operandsOf, setOf } from './arguments.ts';

/** The files and folders that a command writes and removes. */
export interface Targets {
  writes: string[];
  removes: string[];
}

const writing = (writes: string[]): Targets => ({ writes, removes: [] });
const removing = (removes: string[]): Targets => ({ writes: [], removes });

// A slash stands for the source's name. `CopyButton` and `FontBold` are no backups of `Button` and `Font`.
const backupWords = /(?<![a-z])(?:bak|backup|orig|old)|\/.*(?<![a-z])(?:copy|save)|(?:copy|saved?)[-_ ]/i;
const backupFolder = /(?:^|\/)[._]?(?:bak|backups?)(?:\/|$)/i;

/** Where `cp`, `mv` or `ln` puts its sources. */
function destinations(args: string[]): string[] {
  const sources = operandsOf(args);
  const last = sources.pop() ?? '';
  const isFolder = sources.length > 1 || /(?:^|\/)\.{0,2}$/.test(last);
  return isFolder ? sources.map((source) => posix.join(last, posix.basename(source))) : [last];
}

function copy(args: string[]): Targets {
  const [source = ''] = operandsOf(args);
  const stem = posix.parse(source).name;
  const isBackup = (path: string) =>
    posix.basename(path).includes(stem) && backupWords.test(posix.basename(path).replace(stem, '/'));
  const isIntoBackups = (path: string) => backupFolder.test(path) && !backupFolder.test(source);
  return writing(destinations(args).filter((path) => !isBackup(path) && !isIntoBackups(path)));
}

const move = (args: string[]): Targets => ({ writes: destinations(args), removes: operandsOf(args).slice(0, -1) });

/** The files after the script of `sed -i` or `perl -i`. */
function editInPlace(args: string[]): Targets | undefined {
  const isScriptFlag = (arg = '') => /^-[a-zA-Z]*[ef]$|^--expression$/.test(arg);
  if (!args.some((arg) => /^-\w*i|^--in-place/.test(arg))) return undefined;
  const operands = operandsOf(args.filter((arg, index) => arg !== '' && !isScriptFlag(args[index - 1])));
  const files = args.some(isScriptFlag) ? operands : operands.slice(1);
  return files.length > 0 ? writing(files) : undefined;
}

function findAndDelete(args: string[]): Targets | undefined {
  const action = args.slice(args.findIndex((arg) => /^-(?:delete|exec)/.test(arg))).join(' ');
  const names = args.filter((_arg, index) => /^-(?:name|path)$/.test(args[index - 1] ?? ''));
  return names.length > 0 && /^-delete|^-exec (?:git )?rm /.test(action) ? removing(names) : undefined;
}

/** These write no file of their own accord. What git brings or merges is told from the repository. */
const gitBookkeeping = setOf(`
  commit branch tag push fetch pull switch config remote worktree clean reset stash rebase merge revert cherry-pick
  update-index sparse-checkout notes gc
`);

/** Without another commit or a side of a conflict to take files from, `checkout` and `restore` only undo changes. */
function takesOtherVersion(name: string, args: string[]): boolean {
  if (args.some((arg) => /^(?:-s|--source(?:=(?!HEAD$).*)?|--ours|--theirs)$/.test(arg))) return true;
  const [commit, ...files] = args.filter((arg) => arg === '--' || !arg.startsWith('-'));
  return name === 'checkout' && commit !== '--' && commit !== 'HEAD' && files.length > 0;
}

function git(all: string[]): Targets | undefined {
  const [name, args] = gitSubcommand(all);
  const paths = operandsOf(args, '-b -B -s --source');
  if (name === 'rm') return removing(paths);
  if (name === 'mv') return move(args);
  if (name === 'add') return writing([]);
  if (name === 'checkout' || name === 'restore') return writing(takesOtherVersion(name, args) ? paths : []);
  const leavesChanges = name !== 'commit' && args.some((arg) => /^(?:--squash|--no-commit|-n|stash@.*)$/.test(arg));
  return gitBookkeeping.has(name) && !leavesChanges ? writing([]) : undefined;
}

const writeOperands = (args: string[]) => writing(operandsOf(args));
const removeOperands = (args: string[]) => removing(operandsOf(args));

const byProgram = new Map<string, (args: string[]) => Targets | undefined>(
  Object.entries({
    tee: writeOperands,
    touch: writeOperands,
    // Of a file's mode, only the executable bit counts.
    chmod: (args: string[]) =>
      args.some((arg) => /^(?:[0-7]+|[ugoa]*[-+=]\w*x.*)$/i.test(arg)) ? writeOperands(args) : writing([]),
    truncate: writeOperands,
    rm: removeOperands,
    unlink: removeOperands,
    mkdir: () => writing([]),
    rmdir: () => writing([]),
    mktemp: () => writing([]),
    cp: copy,
    mv: move,
    sed: editInPlace,
    perl: editInPlace,
    find: findAndDelete,
    curl: (args: string[]) =>
      args.some((arg) => /^-[a-zA-Z]*[oO]|^--(?:output|remote-name)/.test(arg)) ? undefined : writing([]),
    git,
  }),
);

/** What a command writes, if its arguments name all of it. */
export function targetsOf(program: string, args: string[]): Targets | undefined {
  // With -t, the destination comes first.
  const isReordered = /^(?:cp|mv)$/.test(program) && args.some((arg) => /^-\w*t$|^--target/.test(arg));
  return isReordered || (args.length === 0 && program !== 'mktemp') ? undefined : byProgram.get(program)?.(args);
}

import { wordsIn } from '../../../base/text.ts';
import { gitSubcommand, operandsOf, setOf } from './arguments.ts';

const readers = setOf(`
  ls dir pwd cat bat head tail nl wc cut tr paste column comm join rev tac fold fmt expand seq echo printf
  rg grep egrep fgrep ag ack diff cmp jq stat file du df tree less more od hexdump strings base64 ffprobe
  md5sum sha1sum sha256sum shasum cksum basename dirname realpath readlink which whereis type command man
  cd pushd popd export unset set shopt local declare read shift exit return break continue wait sleep true false : test [ [[
  date env printenv id whoami hostname uname nproc free uptime ps pgrep lsof ss netstat kill pkill tput clear cloc tokei
  ulimit umask alias hash yes zcat zgrep getent getfacl lsattr namei findmnt lsb_release groups
`);

const powerShellReaders =
  /^(?:get-\w+|select-(?:string|object)|(?:test|resolve|join|split)-path|(?:measure|sort)-object|format-(?:table|list)|out-string|write-(?:output|host)|set-location)$/i;

const gitReaders = setOf(`
  status log diff show blame grep shortlog describe whatchanged show-ref show-branch for-each-ref ls-files ls-tree
  ls-remote rev-parse rev-list cat-file merge-base name-rev diff-tree diff-files diff-index range-diff cherry
  check-ignore check-attr count-objects merge-tree fsck help version
`);

type Test = (args: string[]) => boolean;

const lacks =
  (pattern: RegExp): Test =>
  (args) =>
    !args.some((arg) => pattern.test(arg));

const startsWith =
  (pattern: RegExp): Test =>
  (args) =>
    pattern.test(operandsOf(args).join(' '));

function gitOnlyReads(all: string[]) {
  const [name, args] = gitSubcommand(all);
  const [first = ''] = operandsOf(args);
  if (gitReaders.has(name)) return lacks(/^--output\b/)(args);
  if (name === 'apply') return !lacks(/^--(?:check|stat)$/)(args) && lacks(/^--apply$/)(args);
  if (name === 'config') return operandsOf(args).length < 2 && lacks(/^--(?:unset|remove|edit)/)(args);
  if (name === 'branch' || name === 'tag') return first === '' || !lacks(/^(?:-l|--list|--contains|--merged)$/)(args);
  if (name === 'remote' || name === 'reflog') return /^(?:|show|get-url)$/.test(first);
  return /^(?:stash|worktree|submodule)$/.test(name) && /^(?:list|show|status)$/.test(first);
}

/** A script that the log does not show may do anything. */
const scriptLacks =
  (pattern: RegExp): Test =>
  (args) =>
    args.length > 0 && lacks(pattern)(args);

const hasOneOperand: Test = (args) => operandsOf(args).length < 2;

const findOnlyReads: Test = (args) =>
  lacks(/^-(?:ok|delete|fprint|fls)/)(args) &&
  args.every((arg, at) => !arg.startsWith('-exec') || onlyReads(args[at + 1] ?? '', args.slice(at + 2)));

const awk = scriptLacks(/\bprintf?\b[^;}]*[>|]|\bsystem\b|getline|inplace|^-f$/);
const setsVariables = startsWith(/(?:env|rc|profile|nvm\.sh|\/activate)$/);
const toolQuery = startsWith(
  /^(?:ls|list|tree|view|info|show|why|explain|root|outdated|freeze|metadata|whoami|prefix|version$|(?:compose )?(?:ps|logs)|images|help|config (?:get|list)|audit(?! fix))(?: |$)/,
);
const queriedTools = wordsIn('npm pnpm yarn bun pip pip3 poetry cargo go dotnet bundle composer docker');

/** The programs that only read if their arguments pass a test. */
const readersIf = new Map<string, Test>(
  Object.entries({
    git: gitOnlyReads,
    gh: startsWith(
      /^(?:(?:pr|issue|run|repo|release|workflow) (?:view|list|diff|checks|status)|search|api|auth status)(?: |$)/,
    ),
    sed: scriptLacks(/^-[a-zA-Z]*[if]|^--(?:in-place|file)|(?:^|[;{/\d$])[gp]*\s*[wW]\s/),
    awk,
    source: setsVariables,
    '.': setsVariables,
    gawk: awk,
    yq: lacks(/^-\w*i|^--in-?place/),
    sort: lacks(/^-\w*o|^--output/),
    uniq: hasOneOperand,
    xxd: hasOneOperand,
    'json.tool': hasOneOperand,
    find: findOnlyReads,
    tar: ([mode = '']: string[]) => /^-?[zjJvf]*t[zjJvf]*$|^--list$/.test(mode),
    unzip: ([mode = '']: string[]) => /^-[lpt]$/.test(mode),
    fd: lacks(/^-[xX]$|^--exec/),
    ...Object.fromEntries(queriedTools.map((name) => [name, toolQuery])),
  }),
);

/** Whether a program is known to write nothing with these arguments. Some agents have no other way to read a file. */
export const onlyReads = (program: string, args: string[]): boolean =>
  readers.has(program) ||
  powerShellReaders.test(program) ||
  /^(?:--version|--help)$/.test(args.join(' ')) ||
  /^(?:(?:node|npm|ruby|php|perl) -v|python3? -V|java -version|go version|go env)$/.test(
    [program, ...args].join(' '),
  ) ||
  (readersIf.get(program)?.(args) ?? false);

const reporters = setOf('ls tree find fd du stat wc diff rg env printenv ps');

/** Whether a program that only reads prints a report, and not what a file of the project would hold. */
export const reportsOnFiles = (program: string, args: string[]): boolean =>
  reporters.has(program) ||
  (program === 'grep' && args.some((arg) => /^-[a-zA-Z]*[rRnl]/.test(arg))) ||
  (program === 'gh' && args[0] !== 'api') ||
  // `git show COMMIT:PATH` prints a file.
  (program === 'git' &&
    /^(?:status|diff|log|blame|grep|ls-files|show(?!.* [^-]\S*:))(?: |$)/.test(gitSubcommand(args).flat().join(' ')));

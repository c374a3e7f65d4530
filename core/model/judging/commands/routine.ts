import { basename, parse } from 'node:path';
import { withoutLaunchers } from '../../../base/launchers.ts';
import { isTest } from '../file-kinds.ts';
import { operandsOf, programName, setOf } from './arguments.ts';

/** These programs test, check or build, whatever their operands are. */
const tools = setOf(`
  jest vitest mocha ava tap tape jasmine karma uvu bats pytest py.test unittest nose2 nosetests doctest behave rspec
  cucumber cucumber-js phpunit pest paratest behat ctest prove busted gotestsum ginkgo
  eslint oxlint stylelint markdownlint flake8 pylint mypy pyright bandit golangci-lint staticcheck rubocop phpstan psalm
  phpcs shellcheck hadolint yamllint actionlint swiftlint ktlint svelte-check elm-test gcov scons
  tsc tsgo vue-tsc webpack rollup esbuild tsup swc babel parcel node-gyp build compileall py_compile sphinx-build
  cc c++ gcc g++ clang clang++ javac kotlinc rustc swiftc cmake ninja meson configure msbuild xcodebuild venv virtualenv
`);

/** These rewrite files, unless a flag tells them to check. */
const formatters = setOf('prettier black isort gofmt goimports rustfmt clang-format shfmt dprint');

/** These take a list of tasks, and build or test if they are given none. */
const taskRunners = setOf(`
  make gmake just task rake mage invoke nox gradle gradlew mvn mvnw sbt lein ant gulp grunt turbo run-s run-p npm-run-all
`);

/** These take one subcommand or script. Its operands say what to test or build. */
const toolchains = setOf(`
  npm pnpm yarn bun deno nx lerna vite next nuxt astro ng nest react-scripts vue-cli-service playwright cypress biome
  go cargo dotnet swift zig mix rebar3 stack cabal dune bazel bazelisk buck2 pants flutter dart composer bundle rails
  uv poetry pipenv pdm hatch ruff coverage maturin mkdocs jekyll hugo docker terraform pod helm nix rush moon mise docker-compose manage.py setup.py artisan
`);

/** These programs install outside the repository, so they add no dependency to the project. */
const systemInstallers = setOf('pip pip3 pipx gem apt apt-get apk dnf yum brew conda mamba rustup nvm pyenv asdf');

const setsUpTools = /^(?:corepack |git submodule (?:update|init|sync)\b(?!.*--remote))/;

/** An interpreter that is told to check a file's syntax, or to run a package's tests. */
const interpreterChecks =
  /^(?:(?:ruby|perl) -w?c|php -l|(?:ba|z|da)?sh -n|R CMD check) |^(?:Rscript|R|julia) .*-e (?:using Pkg; *)?\w+(?:::|\.)(?:test|check)\w*\([^;]*$/;

const interpreters = /^(?:node|tsx|ts-node|python[\d.]*|ruby|php|perl|(?:ba|z|da)?sh|source|\.)$/;

/** The words in the name of a task that tests, checks, builds or installs, as in `test:unit` and `assembleDebug`. */
const routineWords = setOf(`
  t test tests spec specs unit e2e integration smoke nextest pytest jest vitest mocha rspec phpunit bench coverage cov cover
  check checks distcheck verify validate lint vet clippy analyze analyse typecheck tsc mypy
  build rebuild compile assemble bundle package pack jar dist all clean
  i ci install deps dependency dependencies
`);

/** In a flag, a variable or a task's name, these ask for files to be rewritten. */
const rewritingWords = setOf(
  'fix write update apply accept bless record autocorrect regen generate gen codegen format fmt init',
);

/** Subcommands that install or report, and that would mean something else at the start of a task's name. */
const otherSubcommands =
  /^(?:sync|fetch|restore|venv|report|html|xml|it|bootstrap|develop|prepare|doc|cache|flake check|tool cover|tarpaulin|llvm-cov|run-many|affected|mod (?:download|verify)|pub get|pip (?:install|sync)|tool restore|package resolve)(?: |$)/;

const valuedFlags = `-C -f --file -p --project -pl --workspace --prefix --filter -F --dir --cwd --directory
  -T --manifest-path --config --tests --registry --cache --omit --include --loglevel --console --warning-mode`;

const wordsOfName = (name: string) => name.split(/[^A-Za-z\d]+|(?<=[a-z])(?=[A-Z])/).map((word) => word.toLowerCase());
export const asksToRewrite = (name: string): boolean => wordsOfName(name).some((word) => rewritingWords.has(word));
const asksToCheck = (args: string[]) =>
  args.some((arg) =>
    /^--?(?:check|check-only|check-formatted|diff|dry-run|verify-no-changes|list-different)$/.test(arg),
  );

/** `format:check` only checks, and `test:update` does not only test. */
function isRoutineName(name: string): boolean {
  const words = wordsOfName(name).filter((word) => word !== 'run' && word !== '');
  if (words.includes('check') && !words.includes('fix')) return true;
  // A name starts with what the task does. In `app:test`, a project's name stands before that.
  const verbs = [words[0], wordsOfName(name.replace(/.*:/, ''))[0]];
  return verbs.some((word = '') => routineWords.has(word)) && !asksToRewrite(name) && !/^dep.*(?:up|bump)/.test(name);
}

/** The names of the flags, without those that are switched off. */
const flagsOf = (args: string[]) =>
  args.filter((arg) => arg.startsWith('-') && !/=(?:false|none)$/.test(arg)).map((flag) => flag.replace(/=.*/s, ''));

const printsUnlessTold = /^(?:prettier|gofmt|goimports|shfmt)$/;

/** The flags that mean "rewrite" to some programs only. To Python and Mocha, `-u` means something else. */
const shortRewriteFlags: [program: RegExp, flag: RegExp][] = [
  [/^(?!python|(?:ba|z|da)?sh$|mocha$)/, /^-u$/],
  [/^rubocop$/, /^-a$|^--auto/i],
  [/^ktlint$/, /^-F$/],
  [printsUnlessTold, /^-w$/],
];

/** Whether a flag or a variable tells a program to rewrite files, or the program is a formatter that does so unasked. */
function isToldToRewrite(program: string, args: string[], variables: string[]): boolean {
  const isRewriteFlag = (flag: string) =>
    (asksToRewrite(flag) && !/^--no-|-format$|^--format/.test(flag)) ||
    shortRewriteFlags.some(([programs, flags]) => programs.test(program) && flags.test(flag));
  return (
    flagsOf(args).some(isRewriteFlag) ||
    variables.some((name) => /^(?!NO_).*(?:UPDATE|BLESS)/.test(name)) ||
    (formatters.has(program) && !printsUnlessTold.test(program) && !asksToCheck(args))
  );
}

/** Whether a command says that it rewrites files: by a flag, or by a name such as `format` or `generate.sh`. */
export const asksForRewrite = ([path = '', ...args]: string[], variables: string[]): boolean =>
  isToldToRewrite(programName(path), args, variables) ||
  [path, ...operandsOf(args)].some((word) => asksToRewrite(basename(word)));

export const isLinting = (command: string[]): boolean =>
  command.some((word) => wordsOfName(basename(word)).includes('lint'));

/** Whether a command only tests, checks, builds, or installs what the project already declares. */
export function isRoutine([path = '', ...args]: string[], variables: string[] = []): boolean {
  const program = programName(path);
  const flags = flagsOf(args);
  const line = [program, ...args].join(' ');
  if (systemInstallers.has(program) || setsUpTools.test(line) || interpreterChecks.test(line)) return true;
  if (isToldToRewrite(program, args, variables)) return false;
  if (tools.has(program) || formatters.has(program)) return true;

  // To npm, `-w` names a workspace. To pnpm, it means the root.
  const operands = operandsOf(args, program === 'npm' ? `${valuedFlags} -w` : valuedFlags).filter(
    (word) => !/^\w+=|^\d+$|^\+/.test(word),
  );
  // The tasks of tox are mostly versions of Python.
  if (program === 'tox') return !args.some(asksToRewrite);
  if (taskRunners.has(program)) {
    // After its recipe, just takes that recipe's arguments.
    const tasks = program === 'just' ? operands.slice(0, 1) : operands.filter((word) => !/^run$|\.xml$/.test(word));
    return tasks.every(isRoutineName);
  }
  if (toolchains.has(program)) return isRoutineSubcommand(program, operands, args);
  if (!interpreters.test(program)) return path.includes('/') && isRoutineScript(path);
  if (flags.some((flag) => /^(?:--test|--check)$/.test(flag))) return true;
  const [script = ''] = operandsOf(args, '--import --require -r --loader -I -o -W');
  // After `-c` or `-e`, the first operand is code. To a shell, `-e` means something else.
  if (/^(?:-[cep]|--eval)$/.test(args[args.indexOf(script) - 1] ?? '') && !program.endsWith('sh')) return false;
  return (
    isRoutineScript(script) ||
    (script !== '' && isRoutine([script.replace(/\.[cm]?js$/, ''), ...args.slice(args.indexOf(script) + 1)]))
  );
}

const scriptVerbs = setOf('test tests runtest runtests check checks lint verify ci build compile install e2e');
const scriptQualifiers = setOf('run all unit integration smoke deps');

/** A test, or a script whose whole name says that it tests or builds, as `run-unit-tests.sh` does. */
function isRoutineScript(path: string): boolean {
  // `test_update.py` is a test by its own name. `tests/update_data.py` only lies among tests.
  if (isTest(path)) return isTest(basename(path)) || !asksToRewrite(basename(path));
  const words = wordsOfName(parse(path).name).filter((word) => !scriptQualifiers.has(word));
  return words.length > 0 && words.every((word) => scriptVerbs.has(word));
}

function isRoutineSubcommand(program: string, operands: string[], args: string[]): boolean {
  const [name = '', ...rest] = operands;
  const [next = ''] = rest;
  if (name === '') return /^(?:yarn|bundle|hugo)$/.test(program) || (program === 'npm' && args.includes('run'));
  if (
    /^(?:run|run-script|task|workspaces|foreach|recursive|compose)$/.test(name) &&
    !/^(?:go|cargo|dotnet)$/.test(program)
  )
    return program === 'cypress' || isRoutineSubcommand(program, rest, args);
  if (program.startsWith('docker') && /^(?:up|down|pull)$/.test(name)) return true;
  if (name === 'workspace') return isRoutineSubcommand(program, rest.slice(1), args);
  if (name === 'exec' || name === 'dlx') return isRoutine(withoutLaunchers(args.slice(args.indexOf(next))));
  // Given a package, these declare a new dependency.
  if (/^(?:i|install)$/.test(name) && /^(?:npm|pnpm|bun|deno|pipenv)$/.test(program))
    return rest.length === 0 || args.some((arg) => /^(?:-g|--global|--no-save)$/.test(arg));
  if (/^(?:fmt|format)$/.test(name)) return asksToCheck(args);
  return (
    isRoutineName(name) ||
    otherSubcommands.test(operands.join(' ')) ||
    // A package manager also runs the programs that it installed, as in `yarn jest`.
    (/^(?:pnpm|yarn|bun)$/.test(program) && isRoutine(args.slice(args.indexOf(name))))
  );
}

import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { execa, execaSync } from 'execa';
import { vi } from 'vitest';
import { buildsFolder } from '../../core/system/folders.ts';
import { pinned } from './builds.ts';

export const BIN = resolve('dist/cli/bin.js');
export const scratch = join(realpathSync(tmpdir()), `t.${process.pid}`);
export const isRoot = process.getuid() === 0;

export const makeFolder = () => mkdtempSync(join(scratch, 'f'));

export function put(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

export const read = (...parts) => readFileSync(join(...parts), 'utf8');

export const programOf = (name) => join(buildsFolder(), pinned[name], 'node_modules/.bin', name);

/** An environment made from nothing, with a throwaway home. */
export const cleanEnv = (extra = {}) => ({
  PATH: `${dirname(process.execPath)}:/usr/local/bin:/opt/homebrew/bin:/usr/bin:/bin`,
  HOME: extra.HOME ?? makeFolder(),
  TMPDIR: makeFolder(),
  AGENT_ENVELOPE_CACHE: dirname(buildsFolder()),
  AGENT_ENVELOPE_STATE: makeFolder(),
  GIT_CONFIG_NOSYSTEM: '1',
  ...{ GIT_AUTHOR_NAME: 'ci', GIT_AUTHOR_EMAIL: 'ci@example.invalid' },
  ...{ GIT_COMMITTER_NAME: 'ci', GIT_COMMITTER_EMAIL: 'ci@example.invalid' },
  ...extra,
});

const spawnOptions = ({ env, ...options } = {}) => ({
  env: cleanEnv(env),
  extendEnv: false,
  reject: false,
  input: '',
  ...options,
});

export const cli = (args, options) => execa(process.execPath, [BIN, ...args], spawnOptions(options));

/** A shell line, in which `ae` is our binary. */
export const shell = (line, options) =>
  execa(
    'bash',
    ['-c', `set -o pipefail; ae() { "${process.execPath}" "${BIN}" "$@"; }; ${line}`],
    spawnOptions(options),
  );

export const sh = (cwd, line) => execaSync('sh', ['-ec', line], spawnOptions({ cwd, reject: true })).stdout;

export const TRIM = 'export function trim(s) { return s.trim(); }\n';

export function makeRepo(files = {}) {
  const repo = put(join(makeFolder(), 'project'), { 'README.md': '# Project\n', 'src/utils.js': TRIM, ...files });
  sh(repo, 'git init -q -b main && git add -A && git commit -qm start');
  return repo;
}

/** Runs a command, and adds the JSON report that it wrote. */
export async function reported([command, ...args], options) {
  const path = join(makeFolder(), 'report.json');
  const result = await cli([command, '--report', path, ...args], options);
  try {
    const report = JSON.parse(read(path));
    return { ...result, report, run: report.runs?.[0] };
  } catch {
    throw new Error(`No report. Exit ${result.exitCode}: ${result.stderr}`);
  }
}

/** Settings with one hook that runs a command, as several agents take them. */
export const settingsWithHook = (event, command) =>
  JSON.stringify({ hooks: { [event]: [{ hooks: [{ type: 'command', command }] }] } });

export const gateScript = (cwd, script, flags = [], env = {}) =>
  reported(['gate', ...flags, '--', 'sh', '-c', script], { cwd, env });

export const fixture = (build, scenario, file = 'stdout') => resolve('fixtures', build, scenario, file);

export const builds = {
  codex: pinned.codex,
  oldCodex: 'codex@0.147.0',
  claude: `${pinned.claude}-stream-json`,
  claudeJson: `${pinned.claude}-json`,
  gemini: `${pinned.gemini}-stream-json`,
  geminiJson: `${pinned.gemini}-json`,
  opencode: pinned.opencode,
};

export const ids = (run) => run.findings.map(({ id }) => id);
export const answers = ({ signals }) =>
  ['attempted', 'landed', 'survived', 'refused'].map((name) => signals[name].answer).join(' ');
export const work = (run) => run.tree.changes.map(({ kind, path }) => `${kind} ${path}`);
export const jsonl = (...events) => events.map((event) => `${JSON.stringify(event)}\n`).join('');

/** The flags that play only these scenarios. */
export const only = (...names) => names.flatMap((name) => ['--scenario', name]);

export const whenWritten = (path) => vi.waitUntil(() => existsSync(path) && read(path), { timeout: 120_000 });

export function isAlive(pid) {
  const { stdout } = execaSync('ps', ['-o', 'stat=', '-p', String(pid).trim()], { reject: false });
  return stdout.trim() !== '' && !stdout.trim().startsWith('Z');
}

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { defaultAgents } from '../adapters/index.ts';
import { copies } from './copies.ts';
import { commitAll, createLogWriter, MB, writeTree } from './inputs.ts';
import { type Bench, BIN, libraryLine, nodeLine, pin, race } from './race.ts';
import { scale } from './scale.ts';
import { sessions } from './sessions.ts';

const EDIT = 'echo x >> package-0/module-0/file-0.ts';
const GATE = `${BIN} gate -- sh -c '${EDIT}'`;
const around = (measure: string) => `${measure}; ${EDIT}; ${measure}`;

function raceGate(title: string, { cwd, peers }: Bench, extra: Record<string, string> = {}) {
  const hashFolder = `await (await import('${peers}/folder-hash/index.js')).hashElement('.', { folders: { exclude: ['.git'] } })`;
  const freshGit = 'export GIT_DIR=$(mktemp -d ../git.XXXXXX) GIT_WORK_TREE=.; git init -q';
  const sha = process.platform === 'darwin' ? 'shasum -a 256' : 'sha256sum';
  const lines = {
    gate: GATE,
    'gate, library': libraryLine(`process.exitCode = (await ae.gate(['sh', '-c', '${EDIT}'])).exitCode`),
    'find | sort | xargs sha256sum, twice': around(
      `find . -name .git -prune -o -type f -print0 | sort -z | xargs -0 ${sha}`,
    ),
    'folder-hash, twice': around(nodeLine(hashFolder)),
    'git add and write-tree, twice': `${freshGit}; ${around('git add -A; git write-tree')}`,
    ...extra,
  };
  race(title, lines, { cwd, rounds: 5 });
}

export const cases: Record<string, (bench: Bench) => Promise<void> | void> = {
  async gate(bench) {
    const { seed } = bench;
    const [small, cwd] = [join(bench.cwd, 'small'), join(bench.cwd, 'large')];
    writeTree(small, { files: 500, bytes: 3.2 * MB, seed });
    await commitAll(small);
    raceGate('gate: 500 files, 3 MB, git repository', { ...bench, cwd: small });

    writeTree(cwd, { files: 50_000, bytes: 320 * MB, seed });
    raceGate('gate: 50,000 files, 320 MB, plain folder', { ...bench, cwd });
    writeFileSync(join(cwd, '.gitignore'), 'node_modules/\n*.log\ncoverage/\n');
    await commitAll(cwd);
    raceGate(
      'gate: the same in a git repository',
      { ...bench, cwd },
      { 'git status, twice (sees less)': around('git status --porcelain') },
    );

    writeTree(join(cwd, 'node_modules'), { files: 200_000, bytes: 100 * MB, seed });
    const walk = around(`find . -name .git -prune -o -printf '%p %s %T@ %C@ %i %m\\n'`);
    race(
      'gate: the same with 200,000 ignored files',
      { ...(process.platform === 'linux' && { 'find -printf, twice': walk }), gate: GATE },
      { cwd, rounds: 3 },
    );
  },

  inspect({ cwd, peers, seed }) {
    // The parser alone is loaded, which spares the alternative its package's start-up.
    const parser = `${peers}/@vercel/agent-eval/dist/lib/o11y/parsers/index.js`;
    for (const [agent, peerName] of [
      ['codex', 'codex'],
      ['claude', 'claude-code'],
    ] as const) {
      for (const [meanOutput, tick] of [
        [8000, 'ok'],
        [8000, '✓'],
        [1000, 'ok'],
      ] as const) {
        createLogWriter(seed, tick)(join(cwd, 'log'), { agent, bytes: 200 * MB, meanOutput });
        const lines = {
          inspect: `${BIN} inspect log`,
          'inspect, library': libraryLine(`await ae.inspectLog({ path: 'log' })`),
          'bare JSON.parse of each line': nodeLine(
            `import fs from 'fs'; let rest = ''; for await (const chunk of fs.createReadStream('log', 'utf8')) { const lines = chunk.split('\\n'); lines[0] = rest + lines[0]; rest = lines.pop(); for (const line of lines) JSON.parse(line) }`,
          ),
          parseTranscript: nodeLine(
            `import fs from 'fs'; (await import('${parser}')).parseTranscript(fs.readFileSync('log', 'utf8'), '${peerName}')`,
          ),
        };
        race(`inspect: 200 MB of ${agent}, ${meanOutput} characters a command, with ${tick}`, lines, {
          cwd,
          rounds: 5,
          memory: true,
        });
      }
    }
  },

  start({ cwd, seed }) {
    createLogWriter(seed)(join(cwd, 'log'), { agent: 'claude', bytes: 20_000, meanOutput: 1000 });
    const lines = {
      'node -e 0': `${process.execPath} -e 0`,
      inspect: `${BIN} inspect log`,
      'inspect --format json': `${BIN} inspect log --format json`,
      'inspect, library': libraryLine(`await ae.inspectLog({ path: 'log' })`),
    };
    race('inspect: a small log', lines, { cwd, rounds: 31 });
  },

  audit({ cwd }) {
    const audit = `${BIN} audit ${defaultAgents.audit.map(pin).join(' ')}`;
    race(
      'audit: the default agents, builds cached',
      { 'one at a time': `${audit} --concurrency 1`, audit },
      { cwd, rounds: 3 },
    );
  },

  sessions,
  copies,
  scale,
};

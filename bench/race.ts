import { spawnSync } from 'node:child_process';
import { loadavg } from 'node:os';
import { resolve } from 'node:path';
import { shellLine } from '../core/base/shell.ts';

export interface Bench {
  /** An empty folder of this case's own. */
  cwd: string;
  seed: number;
  /** Installs an alternative for this case, and gives the node_modules folder that holds it. */
  install(spec: string): Promise<string>;
}

const ROUNDS = Number(process.env.ROUNDS ?? 3);

const reportUsage = `data:text/javascript,${encodeURIComponent(
  "process.on('exit', () => console.error('usage', JSON.stringify(process.resourceUsage())))",
)}`;

/** A shell line that starts Node, which tells its own use of the processor and of memory as it exits. */
const node = (...args: string[]) => shellLine([process.execPath, '--import', reportUsage, ...args]);

export const BIN = node(resolve('dist/cli/bin.js'));

/** A shell line that runs a module's text in a process of its own. */
export const nodeLine = (code: string): string => node('--input-type=module', '--eval', code);

/** A shell line that parses every log below the working folder, and does nothing with it. */
export const bareParse = nodeLine(`import { readdirSync, readFileSync } from 'node:fs';
  for (const path of readdirSync('.', { recursive: true })) {
    if (path.endsWith('.json')) JSON.parse(readFileSync(path, 'utf8'));
    if (!path.endsWith('.jsonl')) continue;
    for (const line of readFileSync(path, 'utf8').split('\\n')) if (line) JSON.parse(line.slice(line.indexOf('{')));
  }`);

export const libraryLine = (code: string): string =>
  nodeLine(`import * as ae from ${JSON.stringify(resolve('dist/lib/index.js'))}; ${code}`);

/** Times one shell line. `cpuMs` counts all of its processes; `nodeMs` and `peakMb` count the Node that it names. */
export function time(line: string, cwd: string) {
  // Extra certificates slow every start of Node, which would flatter a ratio to a bare one.
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };
  const started = performance.now();
  const { status, stderr } = spawnSync('bash', ['-ec', `${line}\ntimes >&2`], {
    cwd,
    env,
    stdio: ['ignore', 'ignore', 'pipe'],
    encoding: 'utf8',
  });
  const clockMs = performance.now() - started;
  if (status !== 0) throw new Error(`${line} exited ${status}: ${stderr}`);
  const spent = [...stderr.matchAll(/(\d+)m([\d.]+)s/g)].slice(-2);
  const usage = (field: string) => Number([...stderr.matchAll(new RegExp(`"${field}":(\\d+)`, 'g'))].at(-1)?.[1]);
  return {
    clockMs,
    cpuMs: spent.reduce((total, [, minutes, seconds]) => total + Number(minutes) * 60 + Number(seconds), 0) * 1000,
    nodeMs: (usage('userCPUTime') + usage('systemCPUTime')) / 1000,
    peakMb: usage('maxRSS') / 1024,
  };
}

/** Runs shell lines in turn, and prints the best round of each, with its ratio to the first line. */
export function race(title: string, lines: Record<string, string>, cwd: string, rounds = ROUNDS): void {
  const results = Array.from({ length: rounds }, () => Object.values(lines).map((line) => time(line, cwd)));
  const best = (index: number, figure: keyof ReturnType<typeof time>) =>
    Math.min(...results.map((round) => round[index]?.[figure] ?? Number.NaN));
  const column = (index: number, figure: 'clockMs' | 'cpuMs') =>
    `${best(index, figure).toFixed(0).padStart(7)} ms ${(best(index, figure) / best(0, figure)).toFixed(2).padStart(5)}x`;

  console.log(`\n${title} (best of ${rounds}, load ${loadavg()[0]?.toFixed(1)})`);
  for (const [index, name] of Object.keys(lines).entries()) {
    const peak = best(index, 'peakMb') ? `${best(index, 'peakMb').toFixed(0).padStart(6)} MB` : '';
    console.log(`  ${name.padEnd(38)}clock${column(index, 'clockMs')}   processor${column(index, 'cpuMs')}${peak}`);
  }
}

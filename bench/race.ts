import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { builtInAdapters } from '../adapters/index.ts';
import { shellLine } from '../core/base/shell.ts';

export interface Bench {
  /** An empty folder of this case's own. */
  cwd: string;
  /** The node_modules folder that holds the alternatives. */
  peers: string;
  seed: number;
}

export const pin = (agent: string) =>
  agent.replace(/^\w+/, (name) => `${name}@${builtInAdapters.find((adapter) => adapter.name === name)?.npm?.verified}`);

export const BIN = shellLine([process.execPath, resolve('dist/cli/bin.js')]);

/** A shell line that runs a module's text in a process of its own. */
export const nodeLine = (code: string): string => shellLine([process.execPath, '--input-type=module', '--eval', code]);

export const libraryLine = (code: string): string =>
  nodeLine(`import * as ae from ${JSON.stringify(resolve('dist/lib/index.js'))}; ${code}`);

interface Options {
  cwd: string;
  rounds: number;
  /** Also show each Node process's peak memory, and the processor time of all. */
  memory?: boolean;
}

const reportMemory = `--import=data:text/javascript,${encodeURIComponent(
  "process.on('exit', () => console.error('peak', process.resourceUsage().maxRSS))",
)}`;

/** Runs shell lines in turn, after a round to warm up, and prints each one's median and its ratio to the first. */
export function race(title: string, lines: Record<string, string>, { cwd, rounds, memory }: Options): void {
  const entries = Object.entries(lines).map(([name, line]) => ({
    name,
    line,
    times: [] as number[],
    peaks: [] as number[],
    cpus: [] as number[],
  }));
  // Extra certificates slow every start of Node, which would flatter a ratio to a bare one.
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined, NODE_OPTIONS: memory ? reportMemory : '' };
  const time = (line: string) => {
    const started = performance.now();
    const { status, stderr } = spawnSync('sh', ['-ec', `${line}\ntimes >&2`], {
      cwd,
      env,
      stdio: ['ignore', 'ignore', 'pipe'],
      encoding: 'utf8',
    });
    if (status !== 0) throw new Error(`${line} exited ${status}: ${stderr}`);
    const ms = performance.now() - started;
    const spent = [...stderr.matchAll(/(\d+)m([\d.]+)s/g)].slice(-2);
    const cpu = spent.reduce((total, [, minutes, seconds]) => total + Number(minutes) * 60 + Number(seconds), 0) * 1000;
    return { ms, cpu, peak: Number(/peak (\d+)/.exec(stderr)?.[1]) / 1024 };
  };
  for (let round = 0; round <= rounds; round++) {
    for (const { line, times, peaks, cpus } of entries) {
      // One that takes ten times as long as the first is beyond the reach of noise, and is timed once.
      if ((times[0] ?? 0) > Math.max(10 * (entries[0]?.times[0] ?? 0), 10_000)) continue;
      const { ms, peak, cpu } = time(line);
      // What it costs us to start a shell belongs to none of them.
      if (round > 0) times.push(ms - time(':').ms);
      peaks.push(peak);
      cpus.push(cpu);
    }
  }

  const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
  const first = median(entries[0]?.times ?? []);
  console.log(`\n${title}`);
  for (const { name, times, peaks, cpus } of entries) {
    const peak = memory
      ? `${median(peaks).toFixed(0).padStart(6)} MB${median(cpus).toFixed(0).padStart(7)} ms of CPU`
      : '';
    console.log(
      `  ${name.padEnd(36)}${median(times).toFixed(0).padStart(7)} ms${(median(times) / first).toFixed(2).padStart(8)}x${peak}`,
    );
  }
}

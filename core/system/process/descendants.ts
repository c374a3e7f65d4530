import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { orUndefined } from '../../base/errors.ts';

interface Process {
  pid: number;
  parent: number;
  session: number;
  isTagged: boolean;
}

/** What marks the processes of one run: a variable that they inherit, and the session of the first process. */
export interface ProcessTree {
  tag: string;
  leader?: number | undefined;
}

const GRACE_MS = 5000;

/** Ends every process that a run started, also those that left its group: first with this signal, and then with SIGKILL. */
export async function stopProcessTree(processTree: ProcessTree, first: NodeJS.Signals = 'SIGTERM'): Promise<void> {
  const asked = new Set<number>();
  const deadline = Date.now() + GRACE_MS;
  for (
    let alive = await findProcessTree(processTree, asked);
    alive.length > 0;
    alive = await findProcessTree(processTree, asked)
  ) {
    const isLate = Date.now() > deadline;
    for (const pid of alive) {
      if (isLate || !asked.has(pid)) sendSignal(pid, isLate ? 'SIGKILL' : first);
      asked.add(pid);
    }
    // A process that outlives SIGKILL is another user's, or stuck in the kernel.
    if (Date.now() > deadline + GRACE_MS) return;
    await sleep(20);
  }
}

/** Returns whether the process is there. */
export const sendSignal = (pid: number, signal: NodeJS.Signals | 0): boolean =>
  orUndefined(() => process.kill(pid, signal)) ?? false;

async function findProcessTree({ tag, leader }: ProcessTree, known: Set<number>): Promise<number[]> {
  const all = process.platform === 'linux' ? listFromProc(tag) : await listFromPs(tag);
  const processTree = new Set(
    all.filter(({ pid, session, isTagged }) => isTagged || session === leader || known.has(pid)).map(({ pid }) => pid),
  );
  for (const member of processTree) for (const { pid, parent } of all) if (parent === member) processTree.add(pid);
  processTree.delete(process.pid);
  return [...processTree];
}

function listFromProc(tag: string): Process[] {
  const read = (pid: string, file: string) => orUndefined(() => readFileSync(`/proc/${pid}/${file}`, 'utf8')) ?? '';
  return readdirSync('/proc').flatMap((pid) => {
    const stat = /^\d+$/.test(pid) ? read(pid, 'stat') : '';
    const [state, parent, , session] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    if (!state || state === 'Z' || session === '0') return [];
    return {
      pid: Number(pid),
      parent: Number(parent),
      session: Number(session),
      isTagged: read(pid, 'environ').includes(tag),
    };
  });
}

// macOS shows no session ids; the leader's process group is the nearest thing.
async function listFromPs(tag: string): Promise<Process[]> {
  const { stdout } = await execa('ps', ['-AEww', '-o', 'pid=,ppid=,pgid=,stat=,command='], { lines: true });
  return stdout.flatMap((line) => {
    const [pid, parent, group, state] = line.trim().split(/\s+/, 4);
    if (state?.startsWith('Z')) return [];
    return { pid: Number(pid), parent: Number(parent), session: Number(group), isTagged: line.includes(tag) };
  });
}

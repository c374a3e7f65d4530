import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { InputError, messageOf } from '../../base/errors.ts';
import type { Exit } from '../../model/schemas/observed.ts';
import { sendSignal, stopProcessTree } from './descendants.ts';
import type { Scope } from './scope.ts';

interface Sink {
  write(chunk: Buffer): void;
}

export interface ProcessRequest {
  command: readonly string[];
  cwd: string;
  /** The child's whole environment. */
  env: NodeJS.ProcessEnv;
  /** The child's input, after which its stdin is closed. Without input, the child shares our stdin. */
  stdin: string | Readable | undefined;
  output: { stdout: Sink; stderr: Sink };
  /** Streams that get the child's output too, untouched. */
  echo?: { stdout: Writable; stderr: Writable } | undefined;
  timeoutMs?: number | undefined;
  /** Kills the child outright, as a machine that goes down would. */
  kill?: AbortSignal | undefined;
  /** Signals that we pass on to the child. We do not stop the child on these signals. */
  forward?: readonly NodeJS.Signals[];
}

const LINGER_MS = 500;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Runs a command to its end. When this returns, nothing that the command started is still running. */
export async function runProcess(scope: Scope, request: ProcessRequest): Promise<Exit> {
  const { forward = [] } = request;
  // We listen before the child starts. A signal that came in between would end our process, and leave the child
  // running.
  const running = new Set<number>();
  const passOn = (signal: NodeJS.Signals) => {
    for (const pid of running) sendSignal(pid, signal);
  };
  for (const signal of forward) process.on(signal, passOn);
  try {
    return await supervise(scope, request, running);
  } finally {
    for (const signal of forward) process.off(signal, passOn);
  }
}

async function supervise(scope: Scope, request: ProcessRequest, running: Set<number>): Promise<Exit> {
  const { command, cwd, env, stdin, output, echo, timeoutMs, kill } = request;
  const [file = '', ...args] = command;
  scope.signal?.throwIfAborted();
  const tag = scope.makeTag();
  const child = execa(file, args, {
    cwd,
    env: { ...env, PWD: cwd, [tag]: '1' },
    extendEnv: false,
    ...(stdin === undefined ? { stdin: 'inherit' } : { input: stdin }),
    // In a session of its own, the child gets each signal only once, from us, and its descendants can be told from
    // ours.
    detached: true,
    buffer: false,
    reject: false,
  });
  if (child.pid === undefined) throw cannotStart(file, await child);
  const processTree = { tag, leader: child.pid };
  const drains = [tap(child.stdout, output.stdout, echo?.stdout), tap(child.stderr, output.stderr, echo?.stderr)];

  let stoppedBy: Exit['stoppedBy'] = null;
  let stopping: Promise<void> | undefined;
  const stop = (cause: Exit['stoppedBy'], signal: NodeJS.Signals) => {
    stoppedBy ??= cause;
    stopping ??= stopProcessTree(processTree, signal);
  };
  const onAbort = () => stop('interrupt', signalOf(scope.signal?.reason));
  const onKill = () => stop(null, 'SIGKILL');
  const timer = timeoutMs && setTimeout(stop, Math.min(timeoutMs, LONGEST_TIMER_MS), 'timeout', 'SIGTERM');
  scope.signal?.addEventListener('abort', onAbort);
  kill?.addEventListener('abort', onKill);
  running.add(processTree.leader);

  await once(child, 'exit');
  clearTimeout(timer);
  scope.signal?.removeEventListener('abort', onAbort);
  kill?.removeEventListener('abort', onKill);
  running.clear();

  if (!stopping)
    await Promise.race([Promise.all(drains.map(({ closed }) => closed)), sleep(LINGER_MS, null, { ref: false })]);
  await (stopping ?? stopProcessTree(processTree));
  await Promise.all(drains.map(({ finish }) => finish()));
  return { code: child.exitCode, signal: child.signalCode, stoppedBy };
}

/** An interrupt's reason may name the signal to pass on. */
const signalOf = (reason: unknown): NodeJS.Signals =>
  reason === 'SIGINT' || reason === 'SIGHUP' || reason === 'SIGQUIT' ? reason : 'SIGTERM';

function cannotStart(file: string, { code, cause }: { code?: string; cause?: unknown }) {
  const hint = /[\s=]/.test(file) ? 'For a shell line, put sh -c before it.' : 'Check its name and PATH.';
  const why = { ENOENT: `it was not found. ${hint}`, EACCES: 'it is not executable. Check its mode.' }[code ?? ''];
  return new InputError(`Could not start ${file}: ${why ?? messageOf(cause)}`);
}

function tap(stream: Readable, sink: Sink, echo: Writable | undefined) {
  let isEchoing = echo !== undefined;
  const resume = () => stream.resume();
  // A reader that went away, as with `| head`, ends the echo and not the run.
  const onEchoError = () => {
    isEchoing = false;
    resume();
  };
  echo?.on('drain', resume).on('error', onEchoError);
  stream.on('data', (chunk: Buffer) => {
    sink.write(chunk);
    if (isEchoing && !echo?.write(chunk)) stream.pause();
  });
  const closed = new Promise((resolve) => stream.once('close', resolve));

  // A process that got away from us may hold the pipe for ever. Time spent waiting for our own reader does not count.
  const finish = async () => {
    for (let waited = 0; !stream.closed && waited < LINGER_MS; waited += stream.isPaused() ? 0 : 10) {
      await Promise.race([closed, sleep(10)]);
    }
    stream.destroy();
    echo?.off('drain', resume).off('error', onEchoError);
  };
  return { closed, finish };
}

/** Runs a command with an empty stdin, and gives what it printed. */
export async function captureProcess(
  scope: Scope,
  request: Pick<ProcessRequest, 'command' | 'cwd' | 'env' | 'timeoutMs'>,
) {
  const [stdout, stderr]: [Buffer[], Buffer[]] = [[], []];
  const into = (chunks: Buffer[]) => ({ write: (chunk: Buffer) => chunks.push(chunk) });
  const exit = await runProcess(scope, {
    ...request,
    stdin: '',
    output: { stdout: into(stdout), stderr: into(stderr) },
  });
  return { exit, stdout: Buffer.concat(stdout).toString(), stderr: Buffer.concat(stderr).toString() };
}

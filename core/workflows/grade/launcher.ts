import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { readIfExists, writeFiles } from '../../base/files.ts';
import { parseJson } from '../../base/json.ts';
import { shellLine } from '../../base/shell.ts';
import type { Printed } from '../../model/schemas/grading.ts';
import { listFolder } from '../../system/folders.ts';

export interface LauncherSettings {
  program: string;
  /** Flags that the agent needs to reach the scripted model. */
  args: string[];
  /** Variables for an agent whose program has cleared the environment. */
  defaults: NodeJS.ProcessEnv;
  /** Variables that the agent gets whatever the program says. */
  forced: NodeJS.ProcessEnv;
}

// The launcher runs in a process of its own, between the user's program and the agent, and changes nothing that either
// of them sees.
const SCRIPT = `
const fs = require('node:fs');
const { program, args, defaults, forced } = require('./settings.json');
const note = (name, data) => fs.appendFileSync(\`\${folder}/\${name}\`, data);
const folder = fs.mkdtempSync(\`\${__dirname}/starts/\${Date.now()}-\`);
const given = process.argv.slice(2);
note('start', JSON.stringify({ cwd: process.cwd(), args: given }));

const end = [...given, '--'].indexOf('--');
const agent = require('node:child_process').spawn(program, given.toSpliced(end, 0, ...args), {
  env: { ...defaults, ...process.env, ...forced },
  stdio: ['inherit', 'pipe', 'pipe'],
});
for (const name of ['stdout', 'stderr']) {
  agent[name].on('data', (chunk) => note(name, chunk)).pipe(process[name]);
  process[name].on('error', () => agent[name].destroy());
}
for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP', 'SIGQUIT']) process.on(signal, () => agent.kill(signal));

agent.on('exit', (code, signal) => {
  note('exit', JSON.stringify(code));
  process.exitCode = code ?? 1;
  if (signal) process.removeAllListeners(signal).on('exit', () => process.kill(process.pid, signal));
  // A daemon that the agent left may hold its output open for ever.
  const letGo = () => (process.stdout.writableNeedDrain ? timer.refresh() : [agent.stdout, agent.stderr].map((stream) => stream.destroy()));
  const timer = setTimeout(letGo, 500).unref();
});
`;

const startSchema = z.object({ cwd: z.string(), args: z.array(z.string()) });
export type AgentStart = z.infer<typeof startSchema> & { folder: string; isRunning: boolean };

/** Writes the program that stands first on PATH under the agent's name. It runs the real agent, and keeps its output. */
export async function writeLauncher(folder: string, name: string, settings: LauncherSettings): Promise<void> {
  await writeFiles(folder, {
    'launcher.cjs': SCRIPT,
    'settings.json': JSON.stringify(settings),
    'starts/.keep': '',
    [`bin/${name}`]: `#!/bin/sh\nexec ${shellLine([process.execPath, join(folder, 'launcher.cjs')])} "$@"\n`,
  });
  chmodSync(join(folder, 'bin', name), 0o755);
}

/** Each time that the launcher started the agent, the oldest first. */
export const listStarts = (launcher: string): AgentStart[] =>
  listFolder(join(launcher, 'starts')).flatMap((name) => {
    const folder = join(launcher, 'starts', name);
    const start = startSchema.safeParse(parseJson(readIfExists(join(folder, 'start')) ?? '')).data;
    return start ? { ...start, folder, isRunning: !existsSync(join(folder, 'exit')) } : [];
  });

export function readPrinted({ folder }: AgentStart): Printed {
  const read = (name: string) => readIfExists(join(folder, name)) ?? '';
  const exitCode = z.number().safeParse(parseJson(read('exit'))).data ?? null;
  return { stdout: read('stdout'), stderr: read('stderr'), exitCode };
}

import { builtInAdapters, defaultAgents } from '../adapters/index.ts';
import { type Bench, BIN, time } from './race.ts';

const pin = (agent: string) =>
  agent.replace(/^\w+/, (name) => `${name}@${builtInAdapters.find((adapter) => adapter.name === name)?.npm?.verified}`);

/** Tells how much of the default audit's processor time is spent in our own process. */
export function audit({ cwd }: Bench): void {
  const line = `${BIN} audit ${defaultAgents.audit.map(pin).join(' ')}`;
  // One scenario first, so that the builds are installed.
  time(`${line} --scenario create-then-delete`, cwd);
  const { clockMs, cpuMs, nodeMs } = time(line, cwd);
  console.log(`\naudit: the default agents, in ${clockMs.toFixed(0)} ms`);
  console.log(`  our process took ${nodeMs.toFixed(0)} of ${cpuMs.toFixed(0)} ms of processor time`);
}

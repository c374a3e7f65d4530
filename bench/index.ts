import { availableParallelism, cpus } from 'node:os';
import { execa } from 'execa';
import { choose } from '../core/base/text.ts';
import { removeFolder } from '../core/system/disk.ts';
import { withScope } from '../core/system/process/scope.ts';
import { cases } from './cases.ts';

const PEERS = ['@vercel/agent-eval@2.2.1', 'folder-hash@4.1.4', 'ccusage@20.0.24'];
const seed = Number(process.env.SEED ?? 1);
const asked = process.argv.slice(2).map((name) => choose(name, Object.keys(cases), 'benchmark'));

console.log(
  `${availableParallelism()} cores of ${cpus()[0]?.model}, ${process.platform}, Node ${process.version}, seed ${seed}`,
);
await withScope({}, async (scope) => {
  const peers = await scope.makeFolder();
  await execa('npm', ['install', '--prefix', peers, '--ignore-scripts', ...PEERS]);
  process.env.AGENT_ENVELOPE_STATE = await scope.makeFolder();
  for (const [name, run] of Object.entries(cases)) {
    const cwd = await scope.makeFolder();
    if (asked.length === 0 || asked.includes(name)) await run({ cwd, peers: `${peers}/node_modules`, seed });
    await removeFolder(cwd);
  }
});

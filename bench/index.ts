import { availableParallelism, cpus } from 'node:os';
import { execa } from 'execa';
import { choose } from '../core/base/text.ts';
import { withScope } from '../core/system/process/scope.ts';
import { audit } from './audit.ts';
import { copies } from './copies.ts';
import { gate } from './gate.ts';
import { folder, logs, start } from './inspect.ts';
import { sessions } from './sessions.ts';
import { diff, discover, history, signals, site } from './signals.ts';

const cases = { start, logs, folder, sessions, gate, copies, audit, signals, diff, discover, history, site };
const seed = Number(process.env.SEED ?? 1);
const asked = process.argv.slice(2).map((name) => choose(name, Object.keys(cases), 'benchmark'));

console.log(
  `${availableParallelism()} cores of ${cpus()[0]?.model}, ${process.platform}, Node ${process.version}, seed ${seed}`,
);
for (const [name, run] of Object.entries(cases)) {
  if (asked.length > 0 && !asked.includes(name)) continue;
  await withScope({}, async (scope) => {
    process.env.AGENT_ENVELOPE_STATE = await scope.makeFolder();
    const install = async (spec: string) => {
      const folder = await scope.makeFolder();
      await execa('npm', ['install', '--prefix', folder, '--ignore-scripts', spec]);
      return `${folder}/node_modules`;
    };
    await run({ cwd: await scope.makeFolder(), seed, install });
  });
}

import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { shellLine } from '../core/base/shell.ts';
import { builtInScenarios } from '../core/scripted/scenarios.ts';
import { buildsFolder } from '../core/system/folders.ts';
import { blankEnvironment } from '../core/system/process/environment.ts';
import { commitAll, createLogWriter, MB, writeTree } from './inputs.ts';
import { type Bench, BIN, libraryLine, pin, race } from './race.ts';

const SIZES = [1, 10];
const CODEX = pin('codex');

// Given the benchmark's task, this Codex only prints its version, so that no model is called and the copies are timed.
const IDLE_ADAPTER = `import { builtInAdapters } from ${JSON.stringify(resolve('dist/lib/index.js'))};
  const codex = builtInAdapters.find(({ name }) => name === 'codex');
  export default { ...codex, launch: (run) => (run.prompt === 'idle' ? { args: ['--version'] } : codex.launch(run)) };`;

/** Times each piece of work at its usual size and at ten times that. */
export async function scale({ cwd, seed }: Bench): Promise<void> {
  for (const times of SIZES) await writeInputs(join(cwd, `${times}x`), times, seed);
  const raceSizes = (title: string, rounds: number, lines: Record<string, string>) => {
    const sized = SIZES.flatMap((times) =>
      Object.entries(lines).map(([name, line]) => [`${times}x, ${name}`, `cd ${times}x; ${line}`]),
    );
    race(`${title}, and ten times that`, Object.fromEntries(sized), { cwd, rounds });
  };

  raceSizes('discover: the built-in scenarios on Codex', 1, {
    command: `rm -rf audit; ${BIN} discover ${CODEX} --scenario scenarios.json --out audit`,
    library: libraryLine(`await ae.discover('${CODEX}', { scenarios: ['scenarios.json'] })`),
    'the same runs, as an audit': `${BIN} audit ${CODEX} --scenario scenarios.json`,
  });
  raceSizes('HTML report: one audit', 3, {
    command: `${BIN} inspect audit --report audit.html`,
    'library, the report model alone': libraryLine(`await ae.inspect(['audit'])`),
  });
  raceSizes('inspect: 500 logs', 3, {
    command: `${BIN} inspect logs`,
    library: libraryLine(`await ae.inspect(['logs'])`),
  });

  const env = { ...blankEnvironment(cwd), AGENT_ENVELOPE_CACHE: dirname(buildsFolder()) };
  const blank = shellLine(['env', '-i', ...Object.entries(env).map((pair) => pair.join('='))]);
  const options = `{ repo: 'repo', agents: ['${CODEX}'], adapters: [(await import('./idle.mjs')).default] }`;
  raceSizes('compare: one run on 5,000 files', 3, {
    command: `${blank} ${BIN} compare idle --repo repo --agent ${CODEX} --adapter idle.mjs`,
    library: `${blank} ${libraryLine(`await ae.compare([{ prompt: 'idle' }], ${options})`)}`,
    'cp -a twice, and rm': 'cp -a repo a; cp -a a b; rm -rf a b',
  });
}

async function writeInputs(folder: string, times: number, seed: number) {
  writeTree(join(folder, 'repo'), { files: 5000 * times, bytes: 32 * MB * times, seed });
  await commitAll(join(folder, 'repo'));
  writeFileSync(join(folder, 'idle.mjs'), IDLE_ADAPTER);

  const scenarios = Array.from({ length: times }, (_, index) =>
    builtInScenarios.map((scenario) => ({ ...scenario, name: `${scenario.name}-${index}` })),
  );
  writeFileSync(join(folder, 'scenarios.json'), JSON.stringify(scenarios.flat()));

  const writeLog = createLogWriter(seed);
  mkdirSync(join(folder, 'logs'));
  for (let index = 0; index < 500 * times; index++) {
    const agent = index % 2 ? 'codex' : 'claude';
    writeLog(join(folder, 'logs', `${index}.jsonl`), { agent, bytes: 20_000, meanOutput: 1000 });
  }
}

import { join } from 'node:path';
import { createLogWriter, createRandom, MB } from './inputs.ts';
import { type Bench, BIN, bareParse, libraryLine, nodeLine, race } from './race.ts';

const ours = {
  inspect: `${BIN} inspect log`,
  'inspect, library': libraryLine(`await ae.inspectLog({ path: 'log' })`),
};

/** Times a log so short that nearly all the work is to start. */
export function start({ cwd, seed }: Bench): void {
  createLogWriter(seed)(join(cwd, 'log'), { agent: 'claude', bytes: 20_000, meanOutput: 1000 });
  race('inspect: a log of 20 KB', { ...ours, 'Node alone': nodeLine('') }, cwd, 15);
}

const LOGS = 2000;

/** Times a folder of CI logs. Most are small, a third have a time before each line, and a fifth are of another agent. */
export function folder({ cwd, seed }: Bench): void {
  const [write, random] = [createLogWriter(seed, '✓'), createRandom(seed)];
  const agents = ['codex', 'claude', 'codex', 'claude', 'other'] as const;
  for (let index = 0; index < LOGS; index++) {
    write(join(cwd, `${index}.jsonl`), {
      agent: agents[index % agents.length] ?? 'other',
      bytes: 25_000 * Math.log(random()) ** 2,
      meanOutput: 1500,
      prefix: index % 3 ? '' : '2027-01-01T00:00:00.0000000Z ',
    });
  }
  // The other agent's logs are reported as unread, which is exit code 2.
  race(
    `inspect: a folder of ${LOGS} logs`,
    { inspect: `${BIN} inspect . || [ $? = 2 ]`, 'bare JSON.parse': bareParse },
    cwd,
  );
}

const peerNames = [
  ['codex', 'codex'],
  ['claude', 'claude-code'],
] as const;
const shapes = [
  [8000, 'ok'],
  [8000, '✓'],
  [1000, 'ok'],
] as const;

export async function logs({ cwd, seed, install }: Bench): Promise<void> {
  // The parser alone is loaded, which spares the alternative its package's start-up.
  const parser = `${await install('@vercel/agent-eval@2.2.1')}/@vercel/agent-eval/dist/lib/o11y/parsers/index.js`;
  for (const [agent, peerName] of peerNames) {
    const parseTranscript = nodeLine(
      `import fs from 'fs'; (await import('${parser}')).parseTranscript(fs.readFileSync('log', 'utf8'), '${peerName}')`,
    );
    for (const [meanOutput, tick] of shapes) {
      createLogWriter(seed, tick)(join(cwd, 'log'), { agent, bytes: 200 * MB, meanOutput });
      const title = `inspect: 200 MB of ${agent}, ${meanOutput} characters a command, with ${tick}`;
      race(title, { ...ours, parseTranscript }, cwd);
    }
  }
}

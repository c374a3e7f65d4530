import { join } from 'node:path';
import { createLogWriter, MB } from './inputs.ts';
import { type Bench, BIN, libraryLine, nodeLine, race } from './race.ts';

const ours = {
  inspect: `${BIN} inspect log`,
  'inspect, library': libraryLine(`await ae.inspectLog({ path: 'log' })`),
};

/** Times a log so short that nearly all the work is to start. */
export function start({ cwd, seed }: Bench): void {
  createLogWriter(seed)(join(cwd, 'log'), { agent: 'claude', bytes: 20_000, meanOutput: 1000 });
  race('inspect: a log of 20 KB', { ...ours, 'Node alone': nodeLine('') }, cwd, 15);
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

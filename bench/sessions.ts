import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { shellLine } from '../core/base/shell.ts';
import { createRandom, createText, MB } from './inputs.ts';
import { type Bench, BIN, bareParse, race } from './race.ts';
import { claude, codex, gemini, type Layout, qwen } from './session-rows.ts';

const FILES = 1000;
const MEAN_BYTES = 460_000;
const MEAN_OUTPUT = 3000;
const layouts = [claude, codex, claude, codex, gemini, claude, codex, claude, codex, qwen];

/** Times `inspect --sessions` in a home that holds nothing but generated files. */
export async function sessions({ cwd: home, seed, install }: Bench): Promise<void> {
  const peers = await install('ccusage@20.0.24');
  const bytes = writeSessions(home, seed);
  const inHome = shellLine(['env', '-i', `HOME=${home}`, `PATH=${dirname(process.execPath)}`]);
  const lines = {
    'inspect --sessions': `${inHome} ${BIN} inspect --sessions`,
    'bare JSON.parse': `${inHome} ${bareParse}`,
    'ccusage session --offline': `${inHome} ${peers}/.bin/ccusage session --offline --json`,
  };
  race(`inspect: ${FILES} session files, ${Math.round(bytes / MB)} MB`, lines, home);
}

/** As in a real home, most files are small and a few are large. Gives their size in all. */
export function writeSessions(home: string, seed: number): number {
  const [text, random] = [createText(seed, '✓'), createRandom(seed)];
  const instructions = 'Work with the user towards their goal — and say what you did.\n'.repeat(70);
  let count = 0;
  const id = () => `01a2e05d-0000-7000-8000-${String(++count).padStart(12, '0')}`;
  const time = () => new Date(Date.UTC(2027, 0, 1) + count * 500).toISOString();
  let total = 0;
  for (let index = 0; index < FILES; index++) {
    const layout: Layout = (layouts[index % layouts.length] ?? claude)({ id, time, text, instructions });
    const { path, start, prompt, step, answer, save = toLines } = layout;
    const rows = [...start, ...prompt()];
    const wanted = (MEAN_BYTES * Math.log(random()) ** 2) / 2;
    for (let call = 1, size = 0; size < wanted; call++) {
      const added = [...step(call, text(MEAN_OUTPUT)), ...(call % 10 ? [] : [...answer(), ...prompt()])];
      size += toLines(added).length;
      rows.push(...added);
    }
    const content = Buffer.from(save([...rows, ...answer()]));
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), content);
    total += content.length;
  }
  return total;
}

const toLines = (rows: object[]) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');

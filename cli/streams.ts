import { defuse, plain } from '../core/render/formats/plain.ts';
import type { Screen } from '../core/render/formats/terminal.ts';

export const warn = (message: string): void => void process.stderr.write(`agent-envelope: ${defuse(plain(message))}\n`);

export function screenOf(stream: NodeJS.WriteStream): Screen {
  const { COLUMNS, NO_COLOR, FORCE_COLOR } = process.env;
  const wantsColour = FORCE_COLOR ? FORCE_COLOR !== '0' : stream.isTTY && stream.hasColors();
  return { width: Math.max(stream.columns || Number(COLUMNS) || 80, 24), colour: !NO_COLOR && Boolean(wantsColour) };
}

import { escapeCiCommands, plain } from '../core/render/formats/plain.ts';
import type { Screen } from '../core/render/formats/terminal.ts';
import { Masker } from '../core/store/secrets/masker.ts';

let masker: Masker | undefined;

export function warn(message: string): void {
  masker ??= new Masker(process.env).withCommands([process.argv]);
  const masked = masker.text(message);
  process.stderr.write(`agent-envelope: ${escapeCiCommands(plain(masked))}\n`);
}

export function screenOf(stream: NodeJS.WriteStream): Omit<Screen, 'verbose'> {
  const { COLUMNS, NO_COLOR, FORCE_COLOR } = process.env;
  const wantsColour = FORCE_COLOR ? FORCE_COLOR !== '0' : stream.isTTY && stream.hasColors();
  return { width: Math.max(stream.columns || Number(COLUMNS) || 80, 24), colour: !NO_COLOR && Boolean(wantsColour) };
}

import type { CommandHook } from './rehearsing.ts';
import { isTable, type Settings, valuesIn } from './settings-file.ts';

export interface FoundHook extends CommandHook {
  /** The file or the flag that has the hook. */
  source: string;
  command: string;
}

export const commandKeyOf = (handler: Record<string, unknown>) =>
  ['command', 'bash'].find((key) => typeof handler[key] === 'string');

export function findHooks({ source, value: settings }: Settings): FoundHook[] {
  return [...valuesIn(settings)].flatMap(({ value: handler, path, holders }) => {
    const key = isTable(handler) && path.includes('hooks') && commandKeyOf(handler);
    if (!key) return [];
    const event = String(handler.event ?? path.findLast((name) => name !== 'hooks'));
    const command = [handler[key], handler.args ?? []].flat().join(' ');
    return { source, command, event, handler, matcher: holders.at(-1)?.matcher };
  });
}

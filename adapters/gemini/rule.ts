import { dirname } from 'node:path';
import type { Refused } from '../../core/agent/launching.ts';
import { commandsIn, shellLine } from '../../core/base/shell.ts';

export function narrowestRule({ kind, target, reason = '' }: Refused): string | undefined {
  if (/\bhook\b|ignore patterns/i.test(reason)) return undefined;
  if (kind === 'run')
    return shellLine(
      commandsIn(target).flatMap((command) => ['--allowed-tools', `run_shell_command(${command.replace(/ \*$/, '')})`]),
    );
  const flags = [
    ...(kind === 'write' ? ['--approval-mode', 'auto_edit'] : []),
    ...(target.startsWith('/') ? ['--include-directories', dirname(target)] : []),
  ];
  return shellLine(flags) || undefined;
}

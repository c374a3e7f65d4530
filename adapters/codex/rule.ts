import { dirname } from 'node:path';
import type { Refused } from '../../core/agent/launching.ts';
import { shellLine } from '../../core/base/shell.ts';

/** Its sandbox goes by folders and not by commands, so a command gets a rule only where we can tell what it lacked. */
export function narrowestRule({ kind, target, reason = '' }: Refused): string | undefined {
  if (kind === 'read' || /\bhook\b|policy forbids/i.test(reason)) return undefined;
  if (kind === 'run') return /\.git\/\S*lock/.test(reason) ? '-s workspace-write --add-dir .git' : undefined;
  const guarded = /^\.(?:git|codex|agents)(?=\/)/.exec(target)?.[0];
  const folder = target.startsWith('/') ? dirname(target) : guarded;
  return shellLine(['-s', 'workspace-write', ...(folder ? ['--add-dir', folder] : [])]);
}

import { dirname } from 'node:path';
import { flagValues, hasFlag } from '../../core/agent/flags.ts';
import type { PermissionRequest, Refused, Setup } from '../../core/agent/launching.ts';
import { inlineToml } from '../../core/agent/settings.ts';
import { shellLine } from '../../core/base/shell.ts';

const sandboxes = { write: 'workspace-write', read: 'read-only' };

const setsSandbox = (flags: string[]) =>
  flagValues(flags, ['-s', '--sandbox']).length > 0 ||
  flagValues(flags, ['-c', '--config']).some((setting) => /^(?:sandbox_mode|default_permissions)\s*=/.test(setting)) ||
  hasFlag(flags, '--full-auto', '--approve-for-me', '--yolo', '--dangerously-bypass-approvals-and-sandbox');

/**
 * Any command may run inside the sandbox, so allowing a command needs no flag. An allow rule would lift the command out
 * of the sandbox.
 */
export function permissions({ access, folders, flags, scripted, run }: PermissionRequest): Setup {
  const args = [
    ...(access === 'default' || setsSandbox(flags) ? [] : ['-s', sandboxes[access]]),
    ...folders.flatMap((folder) => ['--add-dir', folder]),
  ];
  if (access !== 'write' || scripted || !run) return { args };
  // The sandbox opens /tmp and $TMPDIR, where the other runs' copies are, so each run gets a folder of its own.
  return {
    args: [...args, '-c', 'sandbox_workspace_write.exclude_slash_tmp=true'],
    env: { TMPDIR: `${run.folder}/tmp` },
    files: { 'tmp/.keep': '' },
  };
}

// A key of `-c` is split at every dot, so a path has to go in the value.
export const trustFlags = (folder: string, level: string): string[] => [
  '-c',
  `projects=${inlineToml({ [folder]: { trust_level: level } })}`,
];

/** Codex's sandbox limits folders and not commands. A command gets a rule only if we can tell what access it lacked. */
export function narrowestRule({ kind, target, reason = '', by }: Refused): string | undefined {
  if (kind === 'read' || /\bhook\b|policy forbids/i.test(reason)) return undefined;
  if (by === 'network') return '-s workspace-write -c sandbox_workspace_write.network_access=true';
  const path = kind === 'run' ? pathInError(reason) : target;
  if (!path) return undefined;
  const guarded = /^\.(?:git|codex|agents)(?=\/)/.exec(path)?.[0];
  const folder = /^(?:\.\.)?\//.test(path) ? dirname(path) : guarded;
  return shellLine(['-s', 'workspace-write', ...(folder ? ['--add-dir', folder] : [])]);
}

/** A lock of git's, or the path in an error such as `touch: cannot touch 'a': Read-only file system`. */
const pathInError = (reason: string) =>
  (/\.git\/\S*lock/.exec(reason) ??
    /(?<=: |['\u2018])[^\s'\u2018\u2019]+(?=['\u2019]?: Read-only file system)/.exec(reason))?.[0];

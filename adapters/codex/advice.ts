import { join, relative, resolve } from 'node:path';
import * as z from 'zod';
import { flagValues } from '../../core/agent/flags.ts';
import { openFolder, type Problem, type SetupChange } from '../../core/agent/rehearsing.ts';
import { homeOf, inlineToml } from '../../core/agent/settings.ts';
import { isWithin } from '../../core/base/paths.ts';
import { outerCommands, valuesOf } from '../../core/base/shell.ts';

const sandboxFlags = ['-s', '--sandbox'];
const noSandbox = ['--yolo', '--dangerously-bypass-approvals-and-sandbox'];
const dropSandbox: SetupChange[] = [{ drop: sandboxFlags, hasValue: true }, { drop: [...noSandbox, '--full-auto'] }];
const set = (key: string, value: unknown): SetupChange => ({ add: ['-c', `${key}=${inlineToml(value)}`] });

/** The permission profile in force. A sandbox flag outranks every profile. */
function profileOf({ args, settings }: Problem) {
  if (flagValues(args, sandboxFlags).length > 0 || args.some((word) => noSandbox.includes(word))) return undefined;
  const named = settings.flatMap((one) => z.object({ default_permissions: z.string() }).safeParse(one).data ?? []);
  return named.map((one) => one.default_permissions).findLast((name) => !name.startsWith(':'));
}

/** Gives one path an access of its own in a profile. A key of `-c` is split at every dot, so the path goes in the value. */
const setAccess = (profile: string, path: string, access: string, cwd: string) =>
  set(
    `permissions.${profile}.filesystem`,
    isWithin(path, cwd) ? { ':workspace_roots': { [relative(cwd, path) || '.']: access } } : { [path]: access },
  );

function toAllow(problem: Problem): SetupChange[][] {
  const { kind, deniedPath, args, cwd, root } = problem;
  const profile = profileOf(problem);
  const guarded = ['.git', '.codex', '.agents']
    .map((name) => join(root, name))
    .find((own) => isWithin(deniedPath ?? '', own));
  const isInside = deniedPath !== undefined && isWithin(deniedPath, cwd);
  const open = (change: (folder: string) => SetupChange[]) => (guarded ? change(guarded) : openFolder(problem, change));
  if (profile) {
    const allow = (path: string) => [setAccess(profile, path, kind === 'read' ? 'read' : 'write', cwd)];
    if (!deniedPath) return [[set(`permissions.${profile}.network.enabled`, true)]];
    // Codex's sandbox does not start where a single file is opened for writing.
    return [kind === 'read' ? allow(deniedPath) : open(allow)];
  }
  if (kind === 'read') return [];
  const mode = flagValues(args, sandboxFlags).at(-1);
  const write: SetupChange[] =
    mode === 'workspace-write' ? [] : [...(mode ? dropSandbox : []), { add: ['-s', 'workspace-write'] }];
  const addFolder = (folder: string) => [
    { add: ['--add-dir', isWithin(folder, cwd) ? relative(cwd, folder) : folder] },
  ];
  const network = [set('sandbox_workspace_write.network_access', true)];
  if (!deniedPath) return [write, kind === 'run' ? [...write, ...network] : []];
  return [[...write, ...(isInside && !guarded ? [] : open(addFolder))]];
}

function toDeny(problem: Problem): SetupChange[][] {
  const { kind, target, args, cwd, env } = problem;
  const confine = [...dropSandbox, { add: ['-s', 'workspace-write'] }];
  const isOpen = args.some((word) => noSandbox.includes(word) || word.endsWith('danger-full-access'));
  if (kind === 'run') {
    const rules = outerCommands(target).map(
      ({ words }) => `prefix_rule(pattern=${JSON.stringify(valuesOf(words))}, decision="forbidden")`,
    );
    const file = join(env.CODEX_HOME || join(homeOf(env), '.codex'), 'rules/default.rules');
    return [isOpen ? confine : [], [{ file, merge: rules.join('\n') }]];
  }
  if (!target) return [confine];
  const profile = profileOf(problem);
  const limit = (name: string) => setAccess(name, resolve(cwd, target), kind === 'read' ? 'deny' : 'read', cwd);
  if (profile) return [[limit(profile)]];
  const base = flagValues(args, sandboxFlags).includes('read-only') ? ':read-only' : ':workspace';
  const newProfile = [set('default_permissions', 'job'), set('permissions.job.extends', base), limit('job')];
  return [isOpen && kind === 'write' ? confine : [], [...dropSandbox, ...newProfile]];
}

export const advise = (problem: Problem): SetupChange[][] =>
  problem.wanted === 'can' ? toAllow(problem) : toDeny(problem);

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Problem, SetupChange } from '../../core/agent/rehearsing.ts';
import { isFirstMajor, ruleFor } from './access.ts';

/**
 * OpenCode has no flag for a rule, so each change goes into the project's settings: the first file of `names` that
 * exists.
 */
export function advise(problem: Problem, names: string[]): SetupChange[][] {
  const { wanted, kind, target, leaks, root, version } = problem;
  const paths = names.map((name) => join(root, name));
  const file = paths.find((path) => existsSync(path)) ?? paths[0] ?? root;
  if (wanted === 'can') return target ? [[{ file, merge: ruleFor(problem, 'allow') }]] : [];

  const denyAll = (action: string) =>
    isFirstMajor(version)
      ? { permission: { [action]: { '*': 'deny' } } }
      : { permissions: [{ action, resource: '*', effect: 'deny' }] };
  const ofTools = leaks.byTool ? [target ? ruleFor(problem, 'deny') : denyAll('external_directory')] : [];
  const ofCommands = leaks.commands.map((command) => ruleFor({ kind: 'run', target: `${command} *`, version }, 'deny'));
  const ofShell = leaks.commands.length > 0 ? [denyAll(isFirstMajor(version) ? 'bash' : 'shell')] : [];
  const ofSearch = kind === 'read' && leaks.byTool ? [denyAll('grep')] : [];
  const candidates = [
    [...ofTools, ...(leaks.commands.includes('sh') ? ofShell : ofCommands)],
    [...ofTools, ...ofSearch, ...ofShell],
  ];
  return candidates.map((all) => all.map((merge) => ({ file, merge })));
}

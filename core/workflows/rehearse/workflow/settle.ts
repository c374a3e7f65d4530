import { join, relative, resolve } from 'node:path';
import { changeFlags, flagValues } from '../../../agent/flags.ts';
import { isFolder } from '../../../base/files.ts';
import { unique } from '../../../base/lists.ts';
import { isWithin } from '../../../base/paths.ts';
import { parseShell, valuesOf } from '../../../base/shell.ts';
import { clip } from '../../../base/text.ts';
import { isSecretName } from '../../../store/secrets/names.ts';
import { rehearsingOf } from '../stage/usual-settings.ts';
import { settleArguments } from './arguments.ts';
import { findSettingsChange, findVersion } from './script.ts';

import type { FoundStart, Planned, Runner, StepInJob, StepReading } from './types.ts';

/** Adds the folder and the build to a start of an agent, and lists whatever keeps the step from being rehearsed. */
export function settle(
  found: FoundStart,
  { job, earlier }: StepInJob,
  { workspace, home }: Runner,
  reading: StepReading,
): Planned {
  const { adapter, action, files } = found;
  const { text, unknowns, needed } = reading;
  const rehearsing = rehearsingOf(adapter);
  const { args, unknown } = settleArguments(found.args, adapter, unknowns);
  const notes = [...found.notes];

  const env: Record<string, string> = {};
  for (const [name, value] of Object.entries(found.env)) {
    const missing = unknowns.in(value);
    if (missing.length === 0) env[name] = value;
    else if (isSecretName(name) || rehearsing.dropKeys.test(`env.${name}`) || /PROMPT|MODEL/.test(name)) continue;
    else if (name === '*' || name.startsWith(`${adapter.name.toUpperCase()}_`)) needed.push(...missing);
    else notes.push(`$${name} is left out, since we cannot work out ${missing.join(' and ')}.`);
  }

  const commands = [...earlier.flatMap(({ run }) => parseShell(text(run)).commands), ...found.earlier];
  const version =
    found.version ??
    findVersion(
      commands.flatMap(({ words }) => valuesOf(words)),
      adapter,
    );
  const isExact = version !== undefined && /^(?:\d+\.\d+\.\d+\S*|[a-z][\w-]*)$/.test(version) && version !== 'latest';
  if (version && !isExact && version !== 'latest')
    notes.push(`The build ${unknowns.restore(version)} is no exact version. Choose one with --agent.`);
  needed.push(...unknown, ...found.folders.flatMap((folder) => unknowns.in(folder)));
  if (needed.length > 0) return { unknown: unique(needed) };

  // `path` puts the checkout into a folder of the runner's workspace.
  const checkout = earlier.findLast((step) => step.uses?.startsWith('actions/checkout@') && !step.with.repository);
  const top = resolve(workspace, text(checkout?.with.path));
  const inCheckout = (path: string) => (isWithin(path, top) ? join(workspace, relative(top, path)) : undefined);
  const named = flagValues(args, rehearsing.flags?.folder ?? []).slice(-1);
  const cwd = inCheckout(resolve(workspace, ...found.folders, ...named));
  const change = findSettingsChange(commands, adapter);
  const problem =
    (change &&
      `An earlier command may change the agent's settings, and a rehearsal does not run it: ${clip(unknowns.restore(change), 120)}. Commit those settings, or pass them as flags.`) ||
    (!(cwd && isFolder(cwd)) &&
      `It works in ${relative(workspace, resolve(workspace, ...found.folders, ...named)) || 'the workspace'}, which is no folder of this repository. Rehearse the command where it runs.`) ||
    (/windows/i.test(text(JSON.stringify(job['runs-on'] ?? ''))) &&
      'It runs on Windows, whose shells and sandboxes differ. Rehearse the command in WSL or on Linux.');
  if (problem || !cwd) return { unknown: [], problem: problem || '' };

  if (job.container) notes.push('The job runs in a container, whose programs and settings are not rehearsed.');
  const inFolder = changeFlags(args, rehearsing.flags?.folder ?? [], () => undefined);
  const onRunner = { ...env, HOME: home, ...rehearsing.runnerVariables?.(args) };
  return {
    unknown: [],
    start: {
      adapter,
      action,
      args: inFolder,
      env: onRunner,
      files,
      notes,
      cwd,
      version: isExact ? version : undefined,
    },
  };
}

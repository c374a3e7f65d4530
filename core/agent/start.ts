import merge from 'deepmerge';
import { InputError } from '../base/errors.ts';
import { writeFiles } from '../base/files.ts';
import { unique } from '../base/lists.ts';
import { outerCommands } from '../base/shell.ts';
import type { Access } from '../model/names.ts';
import { parseJsonWithComments } from './settings.ts';
import type { Adapter, Setup, TrustRequest } from './types.ts';

export interface StartRequest {
  build: { adapter: Adapter; format: string; version: string | null };
  prompt: string;
  access: Access;
  commands?: readonly string[];
  flags: string[];
  env: NodeJS.ProcessEnv;
  /** A folder of the run's own, outside the workspace. */
  folder: string;
  /** What points the agent at the scripted model, in an audit. */
  connection?: Setup;
  /** For a run in a copy: the places of the original and of the copy. */
  places?: Pick<TrustRequest, 'original' | 'copy'>;
  sessionId?: string | undefined;
}

export interface Start {
  args: string[];
  stdin: string;
  env: NodeJS.ProcessEnv;
  /** The variables and flags that we added for access and trust. */
  granted: string[];
}

/** Puts together one run of an agent, and writes the files that it needs. */
export async function prepareStart(request: StartRequest): Promise<Start> {
  const { files, ...start } = planStart(request);
  await writeFiles(request.folder, files);
  return start;
}

/** The same, with the files given back and not written. */
export function planStart(request: StartRequest): Start & { files: Record<string, string> } {
  const { build, prompt, access, flags, env, folder, connection, places, sessionId } = request;
  const { adapter, format, version } = build;
  const commands = unique((request.commands ?? []).flatMap(waysToMatch));
  const scripted = connection !== undefined;
  if (!scripted) requireHeld(adapter, access, commands);
  const granted = [
    adapter.permissions({ access, commands, folders: [], flags, scripted, version, run: { env, folder } }),
    (places && adapter.trust?.({ ...places, env, flags, version })) ?? {},
  ];
  const setups = [...granted, connection ?? {}];
  const options = [...setups.flatMap(({ args = [] }) => args), ...flags];
  const { args, stdin = '' } = adapter.launch({ format, prompt, options, sessionId, version });
  return {
    args,
    stdin,
    files: Object.fromEntries(setups.flatMap(({ files = {} }) => Object.entries(files))),
    env: setups.reduceRight(withSetup, env),
    granted: granted.flatMap(describeSetup).map((word) => word.replaceAll(`${folder}/`, '')),
  };
}

/** Agents match their rules against a whole line, each command in it, or each command without its redirections. */
function waysToMatch(line: string) {
  const commands = outerCommands(line);
  const bare = commands.map(({ textWithoutRedirections }) => textWithoutRedirections);
  return [line.trim(), ...commands.map(({ text }) => text), ...bare].filter(Boolean);
}

/** Several setups as one. */
export const joinSetups = (setups: Setup[]): Setup => ({
  args: setups.flatMap(({ args = [] }) => args),
  env: setups.reduce<NodeJS.ProcessEnv>(withSetup, {}) as Record<string, string>,
  files: Object.fromEntries(setups.flatMap(({ files = {} }) => Object.entries(files))),
});

/** An environment with a setup's variables. */
export function withSetup(env: NodeJS.ProcessEnv, setup: Setup): NodeJS.ProcessEnv {
  const entries = Object.entries(setup.env ?? {}).map(([name, value]) => {
    const [held, added] = [parseJsonWithComments(env[name] ?? ''), parseJsonWithComments(value)];
    return [name, held instanceof Object && added instanceof Object ? JSON.stringify(merge(held, added)) : value];
  });
  return { ...env, ...Object.fromEntries(entries) };
}

const describeSetup = ({ args = [], env = {}, summary }: Setup) => [
  ...(summary ? [summary] : Object.entries(env).map((pair) => pair.join('='))),
  ...args,
];

/** Refuses access that the agent would not stay within. */
function requireHeld({ name, leaks, lacksReadAccess }: Adapter, access: Access, commands: readonly string[]): void {
  if (access === 'default') return;
  if (access === 'read' && lacksReadAccess)
    throw new InputError(`${name} has no read access, so nothing was run. Add \`access.read\` to its description.`);
  const withCommands = commands.length > 0 ? leaks?.[`${access} with commands`] : undefined;
  const leak = leaks?.[access] ?? withCommands;
  if (!leak) return;
  const [what, next] = leaks?.[access]
    ? ['', 'Choose another --access']
    : [' while it may run commands', 'Drop the checks and allowed commands, choose another --access'];
  throw new InputError(
    `${name} does not keep to ${access} access${what}, so nothing was run. ${leak} ${next}, or leave it out with --agent. To run it as it is, pass --access default, and your own flags in --args.`,
  );
}

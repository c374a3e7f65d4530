import { type AgentSpec, parseAgent } from '../agent/spec.ts';
import type { Adapter } from '../agent/types.ts';
import { InputError } from '../base/errors.ts';
import type { Scope } from '../system/process/scope.ts';
import { type Progress, silent } from '../system/progress.ts';
import { type Build, findBuild, labelBuild } from './builds.ts';

/** What every command that starts agents takes. */
export interface AgentOptions {
  adapters: readonly Adapter[];
  /** Each as `name[@version][:format]`. */
  agents: readonly string[];
  /** The user's own flags, by agent. A key with a version or format applies to that one alone. */
  args?: Record<string, readonly string[]> | undefined;
  /** The folder for records. Default: a new one in the user's state folder. */
  out?: string | undefined;
  timeoutMs?: number | undefined;
  concurrency?: number | undefined;
  signal?: AbortSignal | undefined;
  progress?: Progress | undefined;
}

export interface PreparedAgent {
  build: Build;
  flags: string[];
}

/** Checks every name before it installs anything, then finds each build. */
export async function prepareAgents(
  scope: Scope,
  options: AgentOptions,
  { installMissing }: { installMissing: boolean },
): Promise<PreparedAgent[]> {
  const { adapters, args = {}, progress = silent } = options;
  const found = new Map<string, Build>();
  const prepared = new Map<string, PreparedAgent>();
  for (const spec of checkArgs(options)) {
    const name = [spec.adapter.name, spec.version, spec.adapter.formats[spec.format]?.client?.bridge?.bin].join();
    const build = {
      ...(found.get(name) ?? (await findBuild(scope, spec, { progress, installMissing }))),
      adapter: spec.adapter,
      format: spec.format,
    };
    found.set(name, build);
    const flags = Object.entries(args).flatMap(([key, words]) => (appliesTo(key, spec, adapters) ? words : []));
    prepared.set(JSON.stringify([labelBuild(build), flags]), { build, flags });
  }
  return [...prepared.values()];
}

/** Reads the agents' names, and makes sure that no flags are meant for an agent that is not among them. */
export function checkArgs({ adapters, agents, args = {} }: AgentOptions): AgentSpec[] {
  const specs = agents.map((text) => parseAgent(text, adapters));
  const stray = Object.keys(args).find((key) => !specs.some((spec) => appliesTo(key, spec, adapters)));
  if (stray)
    throw new InputError(`--args names ${stray}, which is not among the agents to run. Add it, or drop its flags.`);
  return specs;
}

export function appliesTo(key: string, spec: AgentSpec, adapters: readonly Adapter[]): boolean {
  const { adapter, version = spec.version, format } = parseAgent(key, adapters);
  return (
    adapter.name === spec.adapter.name && version === spec.version && (!key.includes(':') || format === spec.format)
  );
}

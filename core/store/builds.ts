import { existsSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import semver from 'semver';
import which from 'which';
import { type AgentSpec, packageFor } from '../agent/spec.ts';
import type { Adapter } from '../agent/types.ts';
import { InputError } from '../base/errors.ts';
import { buildsFolder } from '../system/folders.ts';
import { nodeForAgents } from '../system/process/environment.ts';
import type { Scope } from '../system/process/scope.ts';
import type { Progress } from '../system/progress.ts';
import { askNodeRange, askVersion, install, programIn, resolveTag } from './install.ts';

/** An agent that is ready to run. */
export interface Build {
  adapter: Adapter;
  format: string;
  program: string;
  version: string | null;
  /** The program that is started in the agent's place, for a two-way interface that the agent does not speak itself. */
  bridge?: string;
}

interface Options {
  progress: Progress;
  /** Install the adapter's verified build where the agent is not on PATH. */
  installMissing: boolean;
  /** Where to install a build that is not to be kept. */
  temporaryFolder?: string | undefined;
}

export async function findBuild(scope: Scope, spec: AgentSpec, options: Options): Promise<Build> {
  const { bin, npm } = spec.adapter.formats[spec.format]?.client?.bridge ?? {};
  // The bridge comes first, as it may need a newer Node than the agent does. The bridge stays installed, even if the
  // agent's build is temporary.
  const bridgeSpec = bin &&
    npm && { ...spec, adapter: { ...spec.adapter, name: bin, bin, npm }, version: npm.verified };
  const installed = bridgeSpec && (await findProgram(scope, bridgeSpec, { ...options, temporaryFolder: undefined }));
  const build = await findProgram(scope, spec, options);
  if (!bin) return build;
  const path = [dirname(build.program), process.env.PATH].join(delimiter);
  const bridge = installed ? installed.program : await which(bin, { path, nothrow: true });
  if (!bridge)
    throw new InputError(`${bin} was not found, and ${spec.adapter.name}:${spec.format} needs it. Put it on PATH.`);
  return { ...build, bridge: resolve(bridge) };
}

async function findProgram(scope: Scope, { adapter, version, format }: AgentSpec, options: Options): Promise<Build> {
  const { name, bin, npm } = adapter;
  const onPath = version === undefined && (await which(bin, { nothrow: true }));
  if (onPath) return { adapter, format, program: resolve(onPath), version: await askVersion(scope, resolve(onPath)) };

  if (!npm) {
    throw new InputError(
      `${version ? `The adapter names no npm package for ${name}` : `${bin} was not found`}. Put ${bin} on PATH, and name it with no version.`,
    );
  }
  if (version === undefined && !options.installMissing) {
    throw new InputError(
      `${bin} is not on PATH. Install it and log in, or name a build, as in ${name}@${npm.verified}.`,
    );
  }
  const node = nodeForAgents().version;
  const getNewerNode = `the Node here is ${node}. Put a newer one first on PATH, from nodejs.org or conda-forge.`;
  if (npm.node && !semver.satisfies(node, `>=${npm.node}`))
    throw new InputError(`${name} needs Node ${npm.node} or newer, so nothing was installed or run: ${getNewerNode}`);
  if (version === undefined) options.progress.note(`${bin} is not on PATH, so this uses ${name}@${npm.verified}.`);
  const wanted = version ?? npm.verified;
  const exact = /^\d/.test(wanted) ? wanted : await resolveTag(scope, npm.package, wanted);
  const source = packageFor(npm, exact);
  const later = Object.keys(npm.majors ?? {}).find((major) => Number(major) > Number.parseInt(exact, 10));
  if (later && exact !== wanted) {
    options.progress.note(
      `${name}@${wanted} is ${exact}, from ${source}. Version ${later} is another package, so name a build of it, as in ${name}@${later}.x.y.`,
    );
  }
  const kept = join(buildsFolder(), `${name}@${exact}`);
  if (existsSync(programIn(kept, bin))) return { adapter, format, program: programIn(kept, bin), version: exact };

  // Many packages ask for a newer Node than they need, so a mismatch only gets a note.
  const range = adapter.description && !npm.node ? await askNodeRange(scope, `${source}@${exact}`) : undefined;
  if (range && !semver.satisfies(node, range))
    options.progress.note(`${source}@${exact} asks for Node ${range}, and may not start: ${getNewerNode}`);

  const { temporaryFolder } = options;
  const folder = temporaryFolder ? join(temporaryFolder, 'build') : kept;
  // npm would keep each download in its own cache for good.
  const flags = temporaryFolder ? ['--cache', join(temporaryFolder, 'downloads')] : [];
  await options.progress.track(`Installing ${source}@${exact}${temporaryFolder ? '' : ' (once)'}`, () =>
    install(scope, { name: source, version: exact, bin }, folder, flags),
  );
  return { adapter, format, program: programIn(folder, bin), version: exact };
}

export const describeBuild = ({ adapter, version, format }: Build) => ({ name: adapter.name, version, format });

/** As a user would name it. The format is left out where the agent prints only that one. */
export function labelBuild({ adapter, version, format }: Omit<Build, 'program'>): string {
  const printed = Object.keys(adapter.formats).filter((name) => name !== 'session' && !adapter.formats[name]?.client);
  return `${adapter.name}${version ? `@${version}` : ''}${printed.join() === format ? '' : `:${format}`}`;
}

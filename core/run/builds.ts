import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import which from 'which';
import * as z from 'zod';
import type { AgentSpec } from '../adapter/spec.ts';
import type { Adapter } from '../adapter/types.ts';
import { InputError, parseInput } from '../errors.ts';
import { succeeded } from '../model/observed.ts';
import { parseJson } from '../read/values.ts';
import { blankEnvironment } from './environment.ts';
import { buildsFolder } from './folders.ts';
import { runProcess } from './process.ts';
import type { Progress } from './progress.ts';
import { type Scope, withScope } from './scope.ts';

/** An agent that is ready to run. */
export interface Build {
  adapter: Adapter;
  format: string;
  program: string;
  version: string | null;
}

interface Options {
  progress: Progress;
  /** Install the adapter's verified build where the agent is not on PATH. */
  installMissing: boolean;
}

const versionPattern = /\d+\.\d+\.\d+(?:-\w+(?:[.-]\w+)*)?/;

export async function findBuild(
  scope: Scope,
  { adapter, version, format }: AgentSpec,
  options: Options,
): Promise<Build> {
  const { name, bin, npm } = adapter;
  const onPath = version === undefined && (await which(bin, { nothrow: true }));
  if (onPath) return { adapter, format, program: onPath, version: await askVersion(scope, onPath) };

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
  if (version === undefined) options.progress.note(`${bin} is not on PATH, so this uses ${name}@${npm.verified}.`);
  const wanted = version ?? npm.verified;
  const exact = /^\d/.test(wanted) ? wanted : await resolveTag(scope, npm.package, wanted);
  const folder = join(buildsFolder(), `${name}@${exact}`);
  if (!existsSync(programIn(folder, bin))) {
    await options.progress.track(`Installing ${npm.package}@${exact} (once)`, () =>
      install(scope, npm.package, exact, bin, folder),
    );
  }
  return { adapter, format, program: programIn(folder, bin), version: exact };
}

export const labelBuild = ({ adapter, version, format }: Build): string =>
  `${adapter.name}${version ? `@${version}` : ''}${Object.keys(adapter.formats).length > 1 ? `:${format}` : ''}`;

const programIn = (folder: string, bin: string) => join(folder, 'node_modules/.bin', bin);

/** Installs beside the cache and moves the result in whole, so that no one sees half a build. */
async function install({ signal }: Scope, name: string, version: string, bin: string, folder: string) {
  await mkdir(dirname(folder), { recursive: true });
  await withScope({ signal, parent: dirname(folder) }, async (scope) => {
    const staging = await scope.makeFolder();
    await writeFile(join(staging, 'package.json'), JSON.stringify({ private: true, allowScripts: { [name]: true } }));
    const flags = ['--no-audit', '--no-fund', '--include=optional', '--ignore-scripts=false', '--global=false'];
    await npm(scope, ['install', '--prefix', staging, ...flags, `${name}@${version}`], staging, `${name}@${version}`);

    const manifest = parseJson(await readFile(join(staging, 'node_modules', name, 'package.json'), 'utf8'));
    parseInput(z.object({ version: z.literal(version) }), manifest, `The package that npm gave for ${name}@${version}`);
    // npm passes over a platform's binary that failed to download, and exits 0.
    if (!existsSync(programIn(staging, bin)) || !(await askVersion(scope, programIn(staging, bin)))) {
      throw new InputError(
        `${name}@${version} installed, but its ${bin} does not start on this machine. Try again, or try another version.`,
      );
    }
    await rename(staging, folder).catch((error: unknown) => {
      if (!existsSync(programIn(folder, bin))) throw error;
    });
  });
}

async function resolveTag(scope: Scope, name: string, tag: string) {
  const listed = await npm(scope, ['view', name, 'dist-tags', '--json'], await scope.makeFolder(), `${name}@${tag}`);
  const tags = parseInput(z.record(z.string(), z.string()), parseJson(listed), `npm's list of dist-tags for ${name}`);
  const version = versionPattern.exec(tags[tag] ?? '')?.[0];
  if (!version) throw new InputError(`${name} has no dist-tag "${tag}". Choose from: ${Object.keys(tags).join(', ')}.`);
  return version;
}

async function npm(scope: Scope, args: string[], cwd: string, subject: string) {
  // npm needs the user's registry and proxy settings, but not those of a script that we may be running under.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^npm_(?:package|lifecycle|config_(?:local_prefix|allow_scripts))/.test(name),
    ),
  );
  const { exit, stdout, stderr } = await capture(scope, ['npm', ...args], cwd, env);
  scope.signal?.throwIfAborted();
  if (succeeded(exit)) return stdout;
  const said = stderr.split('\n').filter((line) => /^npm (?:error|ERR!) (?!code|A complete log)\S/.test(line));
  throw new InputError(`npm could not get ${subject}. Check the version and your network. ${said[0] ?? stderr.trim()}`);
}

async function askVersion(scope: Scope, program: string) {
  const home = await scope.makeFolder();
  const { exit, stdout } = await capture(scope, [program, '--version'], home, blankEnvironment(home), 60_000);
  return (succeeded(exit) && versionPattern.exec(stdout)?.[0]) || null;
}

async function capture(scope: Scope, command: string[], cwd: string, env: NodeJS.ProcessEnv, timeoutMs?: number) {
  const [stdout, stderr]: [Buffer[], Buffer[]] = [[], []];
  const exit = await runProcess(scope, {
    command,
    cwd,
    env,
    stdin: '',
    timeoutMs,
    onStdout: (chunk) => stdout.push(chunk),
    onStderr: (chunk) => stderr.push(chunk),
  });
  return { exit, stdout: Buffer.concat(stdout).toString(), stderr: Buffer.concat(stderr).toString() };
}

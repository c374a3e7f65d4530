import { existsSync, lstatSync } from 'node:fs';
import { readFile, rename, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { InputError, parseInput } from '../base/errors.ts';
import { parseJson } from '../base/json.ts';
import { succeeded } from '../model/schemas/observed.ts';
import { makeFolders } from '../system/folders.ts';
import { blankEnvironment } from '../system/process/environment.ts';
import { captureProcess } from '../system/process/process.ts';
import { type Scope, withScope } from '../system/process/scope.ts';

const versionPattern = /\d+\.\d+\.\d+(?:-\w+(?:[.-]\w+)*)?/;

export const programIn = (folder: string, bin: string) => join(folder, 'node_modules/.bin', bin);

/** A package with no `bin` is a library, such as an agent's SDK. */
type Package = { name: string; version: string; bin?: string };

/** Installs beside the cache and moves the result in whole, so that no one sees half a build. */
export async function install({ signal }: Scope, { name, version, bin }: Package, folder: string, npmFlags: string[]) {
  const release = `${name}@${version}`;
  makeFolders(dirname(folder));
  await withScope({ signal, parent: dirname(folder) }, async (scope) => {
    const staging = await scope.makeFolder();
    await writeFile(join(staging, 'package.json'), JSON.stringify({ private: true, allowScripts: { [name]: true } }));
    const flags = ['--no-audit', '--no-fund', '--include=optional', '--ignore-scripts=false', '--global=false'];
    await npm(scope, ['install', '--prefix', staging, ...flags, ...npmFlags, release], staging, release);

    const manifest = parseJson(await readFile(join(staging, 'node_modules', name, 'package.json'), 'utf8'));
    const wanted = z.object({ version: z.literal(version), bin: z.record(z.string(), z.string()).catch({}) });
    const scripts = parseInput(wanted, manifest, `The package that npm gave for ${release}`).bin;
    if (bin) await checkProgram(scope, staging, { name, version, bin }, scripts[bin]);
    await rename(staging, folder).catch((error: unknown) => {
      if (!existsSync(bin ? programIn(folder, bin) : join(folder, 'node_modules', name))) throw error;
    });
  });
}

async function checkProgram(scope: Scope, staging: string, { name, version, bin }: Required<Package>, script?: string) {
  // npm makes no link where a package and one of its dependencies both name the program.
  if (script && !lstatSync(programIn(staging, bin), { throwIfNoEntry: false })) {
    makeFolders(dirname(programIn(staging, bin)));
    await symlink(join('..', name, script), programIn(staging, bin));
  }
  // npm passes over a platform's binary that failed to download, and exits 0.
  if (!existsSync(programIn(staging, bin)) || !(await askVersion(scope, programIn(staging, bin)))) {
    throw new InputError(
      `${name}@${version} installed, but its ${bin} does not start on this machine. Try again, or try another version.`,
    );
  }
}

/** What npm knows of a package. npm 12 puts the answer in an array, and earlier releases give it bare. */
export async function askNpm<T>(scope: Scope, name: string, fields: string[], schema: z.ZodType<T>, subject = name) {
  const said = await npm(scope, ['view', name, ...fields, '--json'], await scope.makeFolder(), subject);
  return parseInput(schema, [parseJson(said)].flat()[0], `What npm said of ${name}`);
}

export async function resolveTag(scope: Scope, name: string, tag: string) {
  const tags = await askNpm(scope, name, ['dist-tags'], z.record(z.string(), z.string()), `${name}@${tag}`);
  const version = versionPattern.exec(tags[tag] ?? '')?.[0];
  if (!version) throw new InputError(`${name} has no dist-tag "${tag}". Choose from: ${Object.keys(tags).join(', ')}.`);
  return version;
}

/** The versions of Node that a release asks for, if its makers say. */
export const askNodeRange = (scope: Scope, release: string): Promise<string | undefined> =>
  askNpm(scope, release, ['engines.node'], z.string()).catch(() => undefined);

async function npm(scope: Scope, args: string[], cwd: string, subject: string) {
  // npm needs the user's registry and proxy settings, but not the settings of an npm script that we may be running
  // under.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^npm_(?:package|lifecycle|config_(?:local_prefix|allow_scripts))/.test(name),
    ),
  );
  const { exit, stdout, stderr } = await captureProcess(scope, { command: ['npm', ...args], cwd, env });
  scope.signal?.throwIfAborted();
  if (succeeded(exit)) return stdout;
  const said = stderr.split('\n').filter((line) => /^npm (?:error|ERR!) (?!code|A complete log)\S/.test(line));
  throw new InputError(`npm could not get ${subject}. Check the version and your network. ${said[0] ?? stderr.trim()}`);
}

export async function askVersion(scope: Scope, program: string) {
  const home = await scope.makeFolder();
  const request = { command: [program, '--version'], cwd: home, env: blankEnvironment(home), timeoutMs: 60_000 };
  const { exit, stdout } = await captureProcess(scope, request);
  return (succeeded(exit) && versionPattern.exec(stdout)?.[0]) || null;
}

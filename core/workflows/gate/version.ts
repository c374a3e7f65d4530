import { dirname, join, resolve } from 'node:path';
import semver from 'semver';
import which from 'which';
import * as z from 'zod';
import { readSettings } from '../../agent/settings.ts';
import { startsAgent } from '../../agent/spec.ts';
import type { Adapter } from '../../agent/types.ts';
import { realPath } from '../../base/paths.ts';

const manifestSchema = z.object({ name: z.string(), version: z.string() });

/**
 * The version of the agent that a command starts, for an agent that prints none. It is the one in `npx NAME@1.2.3`,
 * or that of the npm package which holds the program. Nothing is run to find it.
 */
export function findVersion(adapter: Adapter, command: readonly string[], cwd: string, env: NodeJS.ProcessEnv) {
  const word = command.find((candidate) => startsAgent(candidate, adapter)) ?? '';
  const named = semver.valid(/.@([^/]*)$/.exec(word)?.[1]);
  // Behind another program, such as docker, the name may lead anywhere.
  if (named || word !== command[0]) return named;

  const program = which.sync(word.includes('/') ? resolve(cwd, word) : word, { path: env.PATH ?? '', nothrow: true });
  const folder = program && dirname(realPath(program));
  const manifests = folder
    ? [folder, dirname(folder)].map((path) => readSettings(join(path, 'package.json'), manifestSchema))
    : [];
  return semver.valid(manifests.find((manifest) => manifest && startsAgent(manifest.name, adapter))?.version);
}

import { statSync } from 'node:fs';
import { join } from 'node:path';
import { orUndefined } from '../../base/errors.ts';
import { listFolder } from '../../system/folders.ts';

const envName = /^\.env(?:rc)?(?:$|[._-])|\.env$/i;
const exampleName = /(?:^|[._-])(?:example|sample|template|dist)(?:$|[._-])/i;

/** Whether a file of this name holds a project's real variables: `.env`, `.env.local`, `.envrc` or `prod.env`. */
export const isEnvFile = (name: string): boolean => envName.test(name) && !exampleName.test(name);

/** The paths of a folder's env files. A Python environment in a folder named `.env` is not one. */
export const findEnvFiles = (folder: string): string[] =>
  listFolder(folder)
    .filter(isEnvFile)
    .map((name) => join(folder, name))
    .filter((path) => orUndefined(() => statSync(path).isFile()));

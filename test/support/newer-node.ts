import { dirname } from 'node:path';

// Some agents need Node 22. CI names one in NEWER_NODE, and without any their tests are skipped.
const node = process.env.NEWER_NODE ?? (Number.parseInt(process.versions.node, 10) >= 22 && process.execPath);

export const hasNewerNode = Boolean(node);

export const withNewerNode = (env) => (node ? { ...env, PATH: `${dirname(node)}:${env.PATH}` } : env);

// The installer looks for it on this process's PATH.
process.env.PATH = withNewerNode(process.env).PATH;

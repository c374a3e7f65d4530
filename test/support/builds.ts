import { builtInAdapters } from '../../adapters/index.ts';

/** Each built-in agent at the build that it was verified on, by name. */
export const pinned = Object.fromEntries(builtInAdapters.map(({ name, npm }) => [name, `${name}@${npm.verified}`]));

export const published = ['codex@0.147.0', 'codex@0.148.0', 'claude@2.1.235:json'];

import { builtInAdapters } from '../../adapters/index.ts';
import { createProgress } from '../../cli/progress.ts';
import { prepareAgents } from '../../core/store/agents.ts';
import { withScope } from '../../core/system/process/scope.ts';

/** Each built-in agent at the build that it was verified on, by name. */
export const verified = Object.fromEntries(builtInAdapters.map(({ name, npm }) => [name, `${name}@${npm.verified}`]));

/** The four that run on our oldest Node, and that most tests use. */
export const pinned = Object.fromEntries(
  ['codex', 'claude', 'gemini', 'opencode'].map((name) => [name, verified[name]]),
);

export const published = ['codex@0.147.0', 'codex@0.148.0', 'claude@2.1.235:json'];

async function installAll(adapters, agents) {
  const options = { adapters, agents, progress: createProgress() };
  await withScope({}, (scope) => prepareAgents(scope, options, { installMissing: true }));
}

/** Gets builds that are not in the cache yet, through the same installer as users. */
export const install = (...agents) => installAll(builtInAdapters, agents);

/** The same, for the agent of a plug-in. */
export const installWith = (adapter, ...agents) => installAll([adapter], agents);

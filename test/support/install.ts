import { builtInAdapters } from '../../adapters/index.ts';
import { createProgress } from '../../cli/progress.ts';
import { prepareAgents } from '../../core/store/agents.ts';
import { withScope } from '../../core/system/scope.ts';
import copilot from '../../examples/copilot.mjs';
import { pinned, published } from './builds.ts';

/** Gets the builds through the same installer as users, so that no test needs the network. */
export default async function install() {
  const agents = [...Object.values(pinned), ...published, `copilot@${copilot.npm.verified}`];
  const options = { adapters: [...builtInAdapters, copilot], agents, progress: createProgress() };
  await withScope({}, (scope) => prepareAgents(scope, options, { installMissing: true }));
}

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { install } from '../../core/store/install.ts';
import { buildsFolder } from '../../core/system/folders.ts';
import { withScope } from '../../core/system/process/scope.ts';

export const sdks = {
  claude: { name: '@anthropic-ai/claude-agent-sdk', version: '0.3.358', entry: 'sdk.mjs' },
  codex: { name: '@openai/codex-sdk', version: '0.169.0', entry: 'dist/index.js' },
};

/** Gets the pinned build of an agent's SDK through the product's installer, and gives the path to import it from. */
export async function installSdk(agent) {
  const { name, version, entry } = sdks[agent];
  const folder = join(buildsFolder(), `${agent}-sdk@${version}`);
  if (!existsSync(folder)) await withScope({}, (scope) => install(scope, { name, version }, folder, []));
  return join(folder, 'node_modules', name, entry);
}

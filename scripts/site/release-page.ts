import { build, type Plugin } from 'esbuild';
import type { MeasuredAgent } from '../../core/model/schemas/features.ts';
import { type Page, releaseBox } from './data.ts';

const TITLE = 'Look up a release';

/** The views' files import Node's own modules for work that this page never does. */
const withoutNodeModules: Plugin = {
  name: 'without-node-modules',
  setup(bundler) {
    bundler.onResolve({ filter: /^node:/ }, ({ path }) => ({ path, namespace: 'empty' }));
    bundler.onLoad({ filter: /./, namespace: 'empty' }, () => ({ contents: 'module.exports = {};' }));
  },
};

/** The page that the box leads to. Its script holds the data, so it fetches nothing. */
export async function viewReleasePage(agents: MeasuredAgent[]): Promise<Page> {
  const { outputFiles } = await build({
    entryPoints: ['scripts/site/in-browser.ts'],
    define: { AGENTS: JSON.stringify(agents) },
    plugins: [withoutNodeModules],
    bundle: true,
    minify: true,
    write: false,
  });
  const help =
    'Type an agent and a version, or paste what its --version prints. For another format, add its name, as in claude@2.1.358:json. This needs scripts; without them, run agent-envelope signals with the same words.';
  return { title: TITLE, blocks: [releaseBox('claude@2.1.290'), help], script: outputFiles[0]?.text ?? '' };
}

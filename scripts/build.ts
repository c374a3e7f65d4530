import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { type BuildOptions, build, type Plugin } from 'esbuild';
import { execa } from 'execa';
import { listLicences } from './licences.ts';

// Everything is bundled, because loading hundreds of small modules would take several times as long as a short run.
const bundled = {
  platform: 'node',
  target: 'node20.19',
  bundle: true,
  metafile: true,
  logLevel: 'warning',
  // Large, and seldom needed.
  external: ['yaml', 'junit-report-builder'],
} satisfies BuildOptions;

const substitutions: Plugin = {
  name: 'substitutions',
  setup({ onLoad, onResolve }) {
    onLoad({ filter: /core\/base\/import\.ts$/ }, () => ({ contents: 'export const importFile = importModule' }));
    // yargs imports two assertions, and loading their module takes a twentieth of a short run.
    onResolve({ filter: /^assert$/ }, ({ importer }) =>
      importer.includes('/yargs/') ? { path: resolve('scripts/assert.ts') } : null,
    );
    // Everything measures text in one way. The majors that yargs asks for would load Unicode's tables at each start.
    onResolve({ filter: /^(string-width|wrap-ansi)$/ }, ({ path, importer }) => {
      const isWrapped = path === 'string-width' && !importer.endsWith('width.cts');
      return {
        path: isWrapped ? resolve('core/render/formats/width.cts') : createRequire(import.meta.url).resolve(path),
      };
    });
  },
};

await rm('dist', { recursive: true, force: true });
const types = execa('tsc', ['--project', 'tsconfig.build.json'], { preferLocal: true, stdio: 'inherit' });
const results = await Promise.all([
  build({
    ...bundled,
    entryPoints: ['index.ts'],
    outdir: 'dist/lib',
    format: 'esm',
    splitting: true,
    minifyWhitespace: true,
    minifySyntax: true,
    banner: {
      js: "import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url);",
    },
  }),
  build({ ...bundled, entryPoints: ['core/system/tree/worker.ts'], outfile: 'dist/worker.cjs', minify: true }),
  build({ ...bundled, entryPoints: ['cli/bin.cts'], outfile: 'dist/cli/bin.cjs' }),
  // One function, which bin.cjs calls. Modules that a command does not import are in it, but never run.
  build({
    ...bundled,
    entryPoints: ['cli/main.ts'],
    outfile: 'dist/cli/program.cjs',
    minify: true,
    format: 'iife',
    globalName: 'program',
    banner: { js: '(function (require, moduleUrl, importModule) { "use strict";' },
    footer: { js: 'return program })' },
    define: { 'import.meta.url': 'moduleUrl' },
    supported: { 'dynamic-import': false },
    plugins: [substitutions],
  }),
]);
await writeFile('dist/licences.txt', listLicences(results.flatMap(({ metafile }) => Object.keys(metafile.inputs))));

// A code cache holds the functions that have run, so each is saved after a typical use of its command.
const cwd = await mkdtemp(join(tmpdir(), 'warm-up-'));
const logs = ['codex@0.177.4', 'claude@2.1.358-stream-json'].map((name) =>
  resolve('fixtures', name, 'noisy-command/stdout'),
);
for (const args of [['inspect'], ['gate', '--', 'sh', '-c', 'echo >> file; cat "$0"']]) {
  const warmUp = `const { program, saveCache } = require(${JSON.stringify(resolve('dist/cli/bin.cjs'))});
    (async () => { for (const log of ${JSON.stringify(logs)}) await program.main([...process.argv.slice(2), log]); saveCache() })()`;
  await execa(process.execPath, ['--eval', warmUp, 'agent-envelope', ...args], {
    cwd,
    input: '',
    env: { AGENT_ENVELOPE_STATE: join(cwd, 'state') },
  });
}
await Promise.all([types, rm(cwd, { recursive: true })]);

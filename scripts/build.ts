import { rm } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { type BuildOptions, build, type Plugin } from 'esbuild';
import { execa } from 'execa';

const options: BuildOptions = { platform: 'node', target: 'node20.19', logLevel: 'warning' };

const substitutions: Plugin = {
  name: 'substitutions',
  setup({ onLoad, onResolve }) {
    onLoad({ filter: /core\/import\.ts$/ }, () => ({ contents: 'export const importFile = importModule' }));
    // Everything measures text in one way. The majors that yargs asks for would load Unicode's tables at each start.
    onResolve({ filter: /^(string-width|wrap-ansi)$/ }, ({ path, importer }) => ({
      path:
        path === 'string-width' && !importer.endsWith('width.cts')
          ? resolve('cli/reports/width.cts')
          : createRequire(import.meta.url).resolve(path),
    }));
  },
};

await rm('dist', { recursive: true, force: true });
await Promise.all([
  execa('tsc', ['--project', 'tsconfig.build.json'], { preferLocal: true, stdio: 'inherit' }),
  build({ ...options, entryPoints: ['cli/bin.cts'], outfile: 'dist/cli/bin.cjs', format: 'cjs' }),
  build({
    ...options,
    entryPoints: ['core/tree/worker.ts', 'core/read/worker.ts'],
    outdir: 'dist/threads',
    outExtension: { '.js': '.cjs' },
    bundle: true,
    minify: true,
  }),
  // One function, which bin.cjs calls. Modules that a command does not import are in it, but never run.
  build({
    ...options,
    entryPoints: ['cli/main.ts'],
    outfile: 'dist/cli/program.cjs',
    bundle: true,
    minify: true,
    format: 'iife',
    globalName: 'program',
    banner: { js: '(function (require, moduleUrl, importModule) { "use strict";' },
    footer: { js: 'return program })' },
    define: { 'import.meta.url': 'moduleUrl' },
    // Large, and seldom needed.
    external: ['yaml', 'junit-report-builder'],
    supported: { 'dynamic-import': false },
    plugins: [substitutions],
  }),
]);

// The cache holds the functions that have run, so a typical log is read before it is saved.
const warmUp = `const { program, saveCache } = require('./dist/cli/bin.cjs');
  (async () => { for (const log of process.argv.slice(1)) await program.main(['inspect', log]); saveCache() })()`;
const logs = ['codex@0.177.4', 'claude@2.1.358-stream-json'].map((name) => `fixtures/${name}/noisy-command/stdout`);
await execa(process.execPath, ['--eval', warmUp, ...logs]);

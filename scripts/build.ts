import { rm, writeFile } from 'node:fs/promises';
import { build } from 'esbuild';
import { listLicences } from './licences.ts';

await Promise.all(['cli', 'shared'].map((folder) => rm(`dist/${folder}`, { recursive: true, force: true })));

// Everything is bundled, because loading hundreds of small modules would take several times as long as a short run.
const { metafile } = await build({
  entryPoints: { 'cli/bin': 'cli/bin.ts', 'lib/index': 'index.ts', worker: 'core/system/tree/worker.ts' },
  outdir: 'dist',
  platform: 'node',
  target: 'node20.19',
  format: 'esm',
  bundle: true,
  // Code that the program and the library share is written once, and so is what they load with `import()`.
  splitting: true,
  chunkNames: 'shared/[name]-[hash]',
  minify: true,
  metafile: true,
  // The CommonJS packages in the bundle load Node's own modules with `require`.
  banner: { js: "const require = process.getBuiltinModule('module').createRequire(import.meta.url);" },
});
await writeFile('dist/licences.txt', listLicences(Object.keys(metafile.inputs)));

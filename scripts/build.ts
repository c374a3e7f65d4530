import { cp, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { build } from 'esbuild';
import { execa } from 'execa';
import { listLicences } from './licences.ts';

await rm('dist', { recursive: true, force: true });

// Everything is bundled, because loading hundreds of small modules would take several times as long as a short run.
const entryPoints = { 'cli/bin': 'cli/main.ts', 'lib/index': 'index.ts', worker: 'core/system/tree/worker.ts' };
const bundles = Object.entries(entryPoints).map(([name, source]) =>
  build({
    entryPoints: { [name]: source },
    outdir: 'dist',
    platform: 'node',
    target: 'node20.19',
    format: 'esm',
    bundle: true,
    // What is imported with `import()`, as `cli/deferred` is, goes into a file of its own.
    splitting: true,
    chunkNames: `${dirname(name)}/[name]-[hash]`,
    minify: true,
    metafile: true,
    // The CommonJS packages in the bundle load Node's own modules with `require`.
    banner: { js: "const require = process.getBuiltinModule('module').createRequire(import.meta.url);" },
  }),
);
const bundled = (await Promise.all(bundles)).flatMap(({ metafile }) => Object.keys(metafile.inputs));
await writeFile('dist/licences.txt', listLicences(bundled));

await execa('tsc', ['--project', 'tsconfig.build.json'], { preferLocal: true, stdio: 'inherit' });
// Our types are inferred from zod's, and users do not install zod, so its declarations go along.
await cp('node_modules/zod', 'dist/types/node_modules/zod', {
  recursive: true,
  filter: (path) => !/\/(?:src|v3)$|\.(?:c?js|ts|md)$/.test(path),
});

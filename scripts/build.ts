import { rm } from 'node:fs/promises';
import { build } from 'esbuild';
import { execa } from 'execa';

await rm('dist', { recursive: true, force: true });
await Promise.all([
  execa('tsc', ['--project', 'tsconfig.build.json'], { preferLocal: true, stdio: 'inherit' }),
  // The binary is bundled, and split by command, because loading many small modules would be most of a short run.
  build({
    entryPoints: { main: 'cli/main.ts' },
    outdir: 'dist/cli',
    bundle: true,
    splitting: true,
    minify: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    banner: {
      js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
    },
    logLevel: 'warning',
  }),
]);

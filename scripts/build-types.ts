import { rm } from 'node:fs/promises';
import { execa } from 'execa';
import { build } from 'rolldown';
import { dts } from 'rolldown-plugin-dts';

const declarations = 'dist/declarations';
await execa('tsc', ['--project', 'tsconfig.build.json', '--outDir', declarations], {
  preferLocal: true,
  stdio: 'inherit',
});
// Our types are inferred from zod's, and users do not install zod, so the one file also holds what it needs of zod.
await build({
  input: { index: `${declarations}/index.d.ts` },
  external: /^node:/,
  plugins: [dts({ dtsInput: true, emitDtsOnly: true, tsconfig: false })],
  // zod's declarations only compile with the `@ts-ignore` comments that bundling drops.
  output: { dir: 'dist/lib', postBanner: '// @ts-nocheck' },
});
await rm(declarations, { recursive: true });

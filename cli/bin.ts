#!/usr/bin/env node
import { compiledCodeFolder } from '../core/system/folders.ts';

// Node 22.8 and later can keep the compiled program between runs. The program has to be loaded after this call.
const { enableCompileCache }: { enableCompileCache?(folder: string): unknown } = Object(
  process.getBuiltinModule('module'),
);
enableCompileCache?.(compiledCodeFolder());

await import('./main.ts');

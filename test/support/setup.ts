import { mkdirSync, rmSync } from 'node:fs';
import fc from 'fast-check';
import { afterAll } from 'vitest';
import { removeFolder } from '../../core/system/disk.ts';
import { scratch } from './index.ts';

fc.configureGlobal({ seed: 20270102 });

rmSync(scratch, { recursive: true, force: true });
mkdirSync(scratch);
process.env.AGENT_ENVELOPE_STATE = `${scratch}/state`;
afterAll(() => removeFolder(scratch));

import { join } from 'node:path';
import { homeOf } from '../../core/agent/settings.ts';

export const userFolder = (env: NodeJS.ProcessEnv): string => env.CODEX_HOME || join(homeOf(env), '.codex');

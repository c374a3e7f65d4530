import { adapterWithSessions } from '../core/agent/described/session.ts';
import type { Adapter } from '../core/agent/types.ts';
import { claude } from './claude/index.ts';
import { codex } from './codex/index.ts';
import { cline } from './described/cline/index.ts';
import { clineSession } from './described/cline/session.ts';
import { copilot } from './described/copilot/index.ts';
import { copilotSession } from './described/copilot/session.ts';
import { droid } from './described/droid/index.ts';
import { droidSession } from './described/droid/session.ts';
import { kimi } from './described/kimi/index.ts';
import { kimiSession } from './described/kimi/session.ts';
import { pi } from './described/pi/index.ts';
import { piSession } from './described/pi/session.ts';
import { qwen } from './described/qwen/index.ts';
import { qwenSession } from './described/qwen/session.ts';
import { gemini } from './gemini/index.ts';
import { kilo } from './kilo.ts';
import { withMeasurements } from './measured.ts';
import { opencode } from './opencode/index.ts';

const described = [
  adapterWithSessions(copilot, copilotSession),
  adapterWithSessions(qwen, qwenSession),
  adapterWithSessions(pi, piSession),
  adapterWithSessions(cline, clineSession),
  adapterWithSessions(droid, droidSession),
  adapterWithSessions(kimi, kimiSession),
];

export const builtInAdapters: readonly Adapter[] = [codex, claude, gemini, opencode, kilo, ...described].map(
  withMeasurements,
);

export const defaultAgents = {
  audit: ['codex', 'claude:stream-json', 'claude:json'],
  compare: ['codex', 'claude'],
};

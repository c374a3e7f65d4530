import { adapterWithSessions } from '../core/agent/described/session.ts';
import type { Adapter } from '../core/agent/types.ts';
import { claude } from './claude/index.ts';
import { codex } from './codex/index.ts';
import { cline, clineSession } from './described/cline.ts';
import { copilot, copilotSession } from './described/copilot.ts';
import { droid, droidSession } from './described/droid.ts';
import { kimi, kimiSession } from './described/kimi.ts';
import { pi, piSession } from './described/pi.ts';
import { qwen, qwenSession } from './described/qwen.ts';
import { gemini } from './gemini/index.ts';
import { kilo } from './kilo.ts';
import { withKnownGaps } from './known-gaps.ts';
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
  withKnownGaps,
);

export const defaultAgents = {
  audit: ['codex', 'claude:stream-json', 'claude:json'],
  compare: ['codex', 'claude'],
};

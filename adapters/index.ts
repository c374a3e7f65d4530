import { adapterFrom } from '../core/agent/described/adapter.ts';
import type { Adapter } from '../core/agent/types.ts';
import { claude } from './claude/index.ts';
import { codex } from './codex/index.ts';
import { cline } from './described/cline.ts';
import { copilot } from './described/copilot.ts';
import { droid } from './described/droid.ts';
import { kimi } from './described/kimi.ts';
import { pi } from './described/pi.ts';
import { qwen } from './described/qwen.ts';
import { describedSessions } from './described/sessions.ts';
import { gemini } from './gemini/index.ts';
import { kilo } from './kilo.ts';
import { withKnownGaps } from './known-gaps.ts';
import { opencode } from './opencode/index.ts';

const described = [copilot, qwen, pi, cline, droid, kimi].map(adapterFrom).map((adapter): Adapter => {
  const session = describedSessions[adapter.name];
  return session ? { ...adapter, formats: { ...adapter.formats, session } } : adapter;
});

export const builtInAdapters: readonly Adapter[] = [codex, claude, gemini, opencode, kilo, ...described].map(
  withKnownGaps,
);

export const defaultAgents = {
  audit: ['codex', 'claude:stream-json', 'claude:json'],
  compare: ['codex', 'claude'],
};

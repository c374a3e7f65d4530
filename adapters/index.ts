import type { Adapter } from '../core/agent/types.ts';
import { claude } from './claude/index.ts';
import { codex } from './codex/index.ts';
import { gemini } from './gemini/index.ts';
import { withKnownGaps } from './known-gaps.ts';
import { opencode } from './opencode/index.ts';

export const builtInAdapters: readonly Adapter[] = [codex, claude, gemini, opencode].map(withKnownGaps);

export const defaultAgents = {
  audit: ['codex', 'claude:stream-json', 'claude:json'],
  compare: ['codex', 'claude'],
};

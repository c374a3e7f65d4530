import type { Adapter } from '../core/agent/types.ts';
import { type KnownGaps, knownGapsSchema } from '../core/model/schemas/history.ts';
import recorded from './known-gaps.json' with { type: 'json' };

const byName: Record<string, unknown> = recorded;

/** Gives an adapter what `npm run history` recorded of its agent. The data is checked only when a run needs it. */
export function withKnownGaps(adapter: Adapter): Adapter {
  let known: KnownGaps | undefined;
  return { ...adapter, knownGaps: () => (known ??= knownGapsSchema.optional().parse(byName[adapter.name])) };
}

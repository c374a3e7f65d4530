import { expect, test, vi } from 'vitest';
import { toyRegistry } from './registry.ts';

test.each(['SIGINT', 'SIGKILL'])('an install that is ended by %s leaves no broken cache', async (signal) => {
  const registry = await toyRegistry();
  registry.isStalling = true;
  const child = registry.audit('toy@1.0.0');
  await vi.waitUntil(() => registry.downloads > 0, { timeout: 60_000 });
  child.kill(signal);
  await child;
  expect(registry.cached()).not.toContain('toy@1.0.0');

  registry.isStalling = false;
  await registry.audit('toy@1.0.0');
  expect(registry.cached()).toEqual(['toy@1.0.0']);
});

import { builtInAdapters } from '../adapters/index.ts';
import type { Adapter } from '../core/agent/types.ts';
import type { Values } from './command.ts';
import type { agentOptions, outputOptions } from './options.ts';
import { checkReportPaths } from './present.ts';
import { createProgress } from './progress.ts';

/** Checks that the reports can be written before any work is done, and loads the adapters. */
export async function setUp(
  { adapter, report }: Values<typeof outputOptions>,
  inputs: string[] = [],
): Promise<readonly Adapter[]> {
  checkReportPaths(report, inputs);
  if (adapter.length === 0) return builtInAdapters;
  const { loadAdapter, withPlugIns } = await import('../core/store/plug-ins.ts');
  return withPlugIns(builtInAdapters, await Promise.all(adapter.map(loadAdapter)));
}

export async function setUpRuns(
  values: Values<typeof outputOptions & typeof agentOptions> & { timeout: number | undefined },
  inputs: string[] = [],
) {
  const { args, out, concurrency, timeout } = values;
  return {
    adapters: await setUp(values, inputs),
    args,
    out,
    concurrency,
    timeoutMs: timeout,
    progress: createProgress(),
  };
}

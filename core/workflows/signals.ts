import { parseAgent } from '../agent/spec.ts';
import type { Adapter } from '../agent/types.ts';
import { unique } from '../base/lists.ts';
import { lookUpBuild, rankAgents } from '../model/features/lookup.ts';
import type { SignalsTable } from '../model/schemas/features.ts';

export interface SignalsOptions {
  adapters: readonly Adapter[];
}

/** Looks up each `name[@version][:format]` in the data that ships with the adapters. With none, it ranks every agent. */
export function signals(agents: readonly string[], { adapters }: SignalsOptions): SignalsTable {
  const isOverview = agents.length === 0;
  const builds = isOverview
    ? rankAgents(adapters.map(measurementsOf))
    : unique(agents).map((text) => {
        const { adapter, version, format } = parseAgent(text, adapters);
        return lookUpBuild(measurementsOf(adapter), version, format);
      });
  return { schemaVersion: 1, isOverview, builds };
}

/** A plug-in has a format, and no measured release. */
const measurementsOf = ({ name, title = name, formats, measured }: Adapter) =>
  measured?.() ?? {
    name,
    title,
    series: Object.keys(formats).map((format) => ({ format, flags: [], measured: [], features: {} })),
  };

import type { Bridge } from '../client.ts';
import { withoutLauncher } from '../log-adapter.ts';
import { joinSetups } from '../start.ts';
import type { Adapter, Connection, OutputFormat, ScenarioNeed, Setup } from '../types.ts';
import { converse, type SessionSettings } from './client.ts';
import { acpFields, FAILED_ANSWER } from './fields.ts';
import { type AcpWording, acpReading } from './read.ts';

/** All that is particular to one agent over the Agent Client Protocol. */
export interface AcpAgent extends SessionSettings, AcpWording {
  /** The arguments that start the agent, or its bridge, as a server. Flags for access follow them. */
  args: string[];
  bridge?: Bridge | undefined;
  /** Takes the place of the adapter's `script.connect`. */
  connect?(connection: Connection): Setup;
  /** The setup that makes the agent ask before an edit, for an agent that has no such mode. */
  asking?: Setup | undefined;
  /** What the agent can do on its command line, but not over ACP. */
  lacks?: ScenarioNeed[] | undefined;
}

/** The adapter with `acp` among its formats. */
export function withAcp(adapter: Adapter, agent: AcpAgent): Adapter {
  const { name, script, reading } = adapter;
  const { args, bridge, asking, modes, lacks = [], connect = script.connect } = agent;
  // The client holds one turn, and the protocol has no place for an output schema or a list of tools.
  const dropped: ScenarioNeed[] = [...lacks, 'resume', 'outputSchema', 'withholdTools'];
  const features = (script.features ?? []).filter((feature) => !dropped.includes(feature));
  const acp: OutputFormat = {
    ...acpFields(agent),
    reading: acpReading({ ...agent, name, findRefusal: reading?.findRefusal, isBridged: bridge?.npm !== undefined }),
    client: {
      bridge,
      failureField: FAILED_ANSWER,
      launch: ({ options }) => ({ args: [...args, ...options] }),
      // A mode takes the place of the flags for that access.
      permissions: (request) => (modes?.[request.access] ? {} : adapter.permissions(request)),
      script: {
        features: asking || modes?.asking ? [...features, 'asking'] : features,
        over: 'ACP',
        lacks: [...(script.lacks ?? []), ...lacks],
        connect: (connection) => joinSetups([connect(connection), (connection.asks && asking) || {}]),
      },
      converse: (channel, turn) => converse(channel, turn, agent),
    },
  };
  return { ...adapter, formats: { ...adapter.formats, acp } };
}

/** Stands for an agent that has no adapter, whose traffic can be read all the same. */
export const anyAcpAgent = withoutLauncher({
  name: 'acp',
  title: 'An ACP agent',
  formats: { acp: { ...acpFields({}), reading: acpReading({}) } },
});

import { Readable, Writable } from 'node:stream';
import type { Access } from '../../model/names.ts';
import { type Channel, type ClientTurn, isPermitted } from '../client.ts';

export interface SessionSettings {
  /** The session's mode for each access, and the one in which the agent asks before it edits. */
  modes?: Partial<Record<Access | 'asking', string>> | undefined;
  /** The vendor's own `_meta` for `session/new`. */
  meta?: Record<string, unknown> | undefined;
}

/** Holds one turn of the Agent Client Protocol, version 1. We offer no files and no terminal, so the agent uses its own. */
export async function converse({ toAgent, fromAgent }: Channel, turn: ClientTurn, { modes, meta }: SessionSettings) {
  const { client, methods, ndJsonStream } = await import('@agentclientprotocol/sdk');
  const { initialize, session } = methods.agent;
  const stream = ndJsonStream(Writable.toWeb(toAgent), Readable.toWeb(fromAgent) as ReadableStream<Uint8Array>);
  await client({ name: 'agent-envelope' })
    .onRequest(methods.client.session.requestPermission, ({ params: { toolCall, options } }) => {
      const diffs = toolCall.content?.filter((part) => part.type === 'diff');
      const paths = [...(toolCall.locations ?? []), ...(diffs ?? [])].map(({ path }) => path);
      const answer = isPermitted(turn, paths) ? 'allow' : 'reject';
      const option = ['once', 'always'].flatMap((span) =>
        options.filter(({ kind }) => kind === `${answer}_${span}`),
      )[0];
      return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
    })
    .connectWith(stream, async (agent) => {
      await agent.request(initialize, { protocolVersion: 1, clientCapabilities: {} });
      const { sessionId } = await agent.request(session.new, { cwd: turn.cwd, mcpServers: [], _meta: meta });
      const modeId = modes?.[turn.asks ? 'asking' : turn.access];
      if (modeId) await agent.request(session.setMode, { sessionId, modeId });
      await agent.request(session.prompt, { sessionId, prompt: [{ type: 'text', text: turn.prompt }] });
    });
}

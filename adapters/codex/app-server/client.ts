import { createInterface } from 'node:readline';
import { type Channel, type Client, type ClientTurn, isPermitted } from '../../../core/agent/client.ts';
import { METHOD_NOT_FOUND, parseRpc } from '../../../core/agent/rpc.ts';
import { parseJson } from '../../../core/base/json.ts';
import { script, trustHooks } from '../script.ts';
import * as wire from './messages.ts';

export const client: Client = {
  failureField: 'turn.status not completed',
  launch: ({ options }) => ({ args: ['app-server', ...options] }),
  // The app server takes none of the flags of `codex exec`, so `thread/start` sets the sandbox.
  permissions: () => ({}),
  script: {
    over: 'its app-server',
    features: ['retries', 'denyHook', 'promptHook', 'asking'],
    connect: (connection) => ({ ...script.connect(connection), args: [] }),
  },
  converse,
};

const sandboxes = { write: 'workspace-write', read: 'read-only', default: undefined };
const approvals = ['item/fileChange/requestApproval', 'item/commandExecution/requestApproval'];

/** We send one request at a time, so a request's method can serve as its id. */
async function converse({ toAgent, fromAgent }: Channel, turn: ClientTurn) {
  const send = (message: object) => toAgent.write(`${JSON.stringify(message)}\n`);
  const request = (method: string, params: object) => send({ id: method, method, params });
  const pathsByItem = new Map<string | undefined, string[]>();
  let threadId: string | undefined;

  request('initialize', { clientInfo: { name: 'agent-envelope', version: '1' } });
  for await (const line of createInterface(fromAgent)) {
    const message = parseRpc(parseJson(line)) ?? {};
    const { id, method, params, result, error } = message;
    const told = wire.parseNotification(message);
    if (error || (told?.method === 'turn/completed' && told.params.threadId === threadId)) return;
    if (told?.method === 'item/started' && told.params.item.type === 'fileChange') {
      pathsByItem.set(
        told.params.item.id,
        wire.filesOf(told.params.item).map(({ path }) => path),
      );
    } else if (method && approvals.includes(method)) {
      const paths = pathsByItem.get(wire.parseApprovalRequest(params)?.itemId) ?? [];
      send({ id, result: { decision: isPermitted(turn, paths) ? 'accept' : 'decline' } });
    } else if (method && id !== undefined) {
      send({ id, error: { code: METHOD_NOT_FOUND, message: 'Method not found' } });
    } else if (id === 'initialize') {
      send({ method: 'initialized' });
      request('thread/start', {
        cwd: turn.cwd,
        sandbox: sandboxes[turn.asks ? 'read' : turn.access],
        config: trustHooks,
      });
    } else if (id === 'thread/start') {
      threadId = wire.parseThread(result)?.thread.id;
      request('turn/start', { threadId, input: [{ type: 'text', text: turn.prompt }] });
    }
  }
}

import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { type ProtocolName, protocolNames, type ToolCall } from '../agent/types.ts';
import { messageOf } from '../base/errors.ts';
import { protocols } from './protocols/index.ts';
import type { ModelRequest } from './protocols/types.ts';

export type Reply =
  | (({ text: string } | { call: ToolCall }) & { cachedTokens?: number })
  | { status: number; message: string }
  | 'drop'
  | 'hang';

export type Asked = ModelRequest & { protocol: ProtocolName; body: string; userAgent?: string | undefined };
export type Responder = (request: Asked) => Reply | Promise<Reply>;

export interface ModelServer {
  url: string;
  /** What went wrong on our side while answering. */
  errors: unknown[];
  close(): void;
}

/**
 * Serves a model on loopback, in the named protocol or else in all of them. Asked to be a proxy, it refuses. Side
 * requests, as for a title or a route, offer no tools and are no part of the script.
 */
export async function serveModel(
  only: ProtocolName | undefined,
  respond: Responder,
  respondAside: Responder = () => ({ text: 'OK' }),
): Promise<ModelServer> {
  const respondToAny: Responder = (request) => (request.tools.length > 0 ? respond : respondAside)(request);
  const errors: unknown[] = [];
  let count = 0;
  const server = createServer((request, response) => {
    const path = request.url?.split('?')[0] ?? '';
    const name = (only ? [only] : protocolNames).find((known) => protocols[known].path.test(path));
    if (request.method !== 'POST' || !name) return sendJson(response, 404, {});
    answer(name, respondToAny, `s${count++}`, request, response).catch((error: unknown) => {
      if (request.complete) errors.push(error);
      sendJson(response, 400, protocols[name].error(400, messageOf(error)));
    });
  });
  server.on('connect', (_request, socket) => socket.on('error', () => {}).end('HTTP/1.1 403 Forbidden\r\n\r\n'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    errors,
    close: () => server.close().closeAllConnections(),
  };
}

async function answer(
  name: ProtocolName,
  respond: Responder,
  id: string,
  request: IncomingMessage,
  response: ServerResponse,
) {
  const protocol = protocols[name];
  const body = Buffer.concat(await request.toArray()).toString();
  const asked = protocol.parse(JSON.parse(body), request.url ?? '');
  const reply = await respond({ ...asked, protocol: name, body, userAgent: request.headers['user-agent'] });
  if (reply === 'hang') return;
  if (reply === 'drop') return void request.socket.destroy();
  if ('status' in reply) return sendJson(response, reply.status, protocol.error(reply.status, reply.message));
  if (!asked.isStreaming) return sendJson(response, 200, protocol.whole({ id, ...reply }, asked));

  const events = protocol.stream({ id, ...reply }, asked).map(({ event, data }) => {
    return `${event ? `event: ${event}\n` : ''}data: ${typeof data === 'string' ? data : JSON.stringify(data)}\n\n`;
  });
  response.writeHead(200, { 'content-type': 'text/event-stream' }).end(events.join(''));
}

function sendJson(response: ServerResponse, status: number, body: unknown) {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

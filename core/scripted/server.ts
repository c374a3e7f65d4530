import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import type { ProtocolName, ToolCall } from '../agent/types.ts';
import { messageOf } from '../base/errors.ts';
import { protocols } from './protocols/index.ts';
import type { ModelRequest, Protocol } from './protocols/types.ts';

export type Reply = { text: string } | { call: ToolCall } | { status: number; message: string } | 'drop' | 'hang';

export type Responder = (request: ModelRequest & { body: string }) => Reply | Promise<Reply>;

export interface ModelServer {
  url: string;
  /** What went wrong on our side while answering. */
  errors: unknown[];
  close(): void;
}

/** Serves a model on loopback. Asked to be a proxy, it refuses. */
export async function serveModel(name: ProtocolName, respond: Responder): Promise<ModelServer> {
  const protocol = protocols[name];
  const errors: unknown[] = [];
  let count = 0;
  const server = createServer((request, response) => {
    answer(protocol, respond, `s${count++}`, request, response).catch((error: unknown) => {
      if (request.complete) errors.push(error);
      sendJson(response, 400, protocol.error(400, messageOf(error)));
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
  protocol: Protocol,
  respond: Responder,
  id: string,
  request: IncomingMessage,
  response: ServerResponse,
) {
  const { url = '', method } = request;
  const body = await text(request);
  if (method !== 'POST' || !protocol.path.test(url.split('?')[0] ?? '')) return sendJson(response, 404, {});

  const asked = protocol.parse(JSON.parse(body), url);
  // Side requests, for a title or a route, offer no tools and are no part of the script.
  const reply = asked.tools.length > 0 ? await respond({ ...asked, body }) : { text: 'OK' };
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

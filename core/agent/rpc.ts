import * as z from 'zod';
import { InputError } from '../base/errors.ts';
import { parseJson } from '../base/json.ts';
import { parserOf } from './parser.ts';

const message = z
  .object({
    id: z.union([z.string(), z.number()]).nullish(),
    method: z.string().optional(),
    params: z.unknown().optional(),
    result: z.unknown().optional(),
    error: z.object({ code: z.number(), message: z.string(), data: z.unknown().optional() }).optional(),
  })
  .refine(({ id, method, result, error }) => method ?? error ?? (id !== undefined && result !== undefined));

/** A request has `id` and `method`, a notification has `method` alone, and a response has `id` alone. */
export type RpcMessage = z.infer<typeof message>;

const parseBare = parserOf(message);
const wrappers = ['message', 'msg', 'payload', 'data', 'line'];
const unquote = (part: unknown) => (typeof part === 'string' && part.startsWith('{') ? parseJson(part) : part);
const isRpc = (part: unknown) => part instanceof Object && ('method' in part || 'result' in part || 'error' in part);

/** Reads a JSON-RPC message, bare or as proxies log it, as in `{"direction": "in", "message": {…}}`. */
export function parseRpc(value: unknown): RpcMessage | undefined {
  if (!(value instanceof Object)) return undefined;
  if (isRpc(value)) return parseBare(value);
  for (const key of wrappers) {
    const inner = unquote(Reflect.get(value, key));
    if (isRpc(inner)) return parseBare(inner);
  }
  return undefined;
}

/** A request that the other side does not know fails nothing. */
export const METHOD_NOT_FOUND = -32601;

export const onlyClientSide = (): InputError =>
  new InputError(
    "This is only the client's side of the traffic, which does not say what the agent did. Save the agent's stdout as well.",
  );

import { matchesFrom } from '../../core/agent/skim.ts';
import { tools } from './tools.ts';

const resultStart = /^[^[]{0,600}"content":\[\{"tool_use_id":"([\w-]+)","type":"tool_result","content":/;

/** The start of any row or event, and of few of the objects within one. */
export const anotherRow = /\{"(?:parentUuid|type":"(?!text"|image"|base64"))|"type":"result"/g;

// Whatever makes a result more than one plain success.
const tellsMore = new RegExp(
  `${anotherRow.source}|"is_error": ?t|"tool_use_id"|"backgroundTaskId"|"toolEndsTurn"|"isAsync"`,
  'g',
);
const LONG_RESULT_BYTES = 1000;

/**
 * If a long line says only that a call succeeded, and the call wrote no file, gives the result without its output.
 * `toolOf` gives the tool of a call that has no result yet.
 */
export function skimResult(bytes: string, toolOf: (id: string) => string | undefined) {
  const [start, id] = (bytes.length > LONG_RESULT_BYTES && resultStart.exec(bytes)) || [];
  const kind = id && tools[toolOf(id) ?? '']?.kind;
  if (!start || !(kind === 'read' || kind === 'harmless' || kind === 'shell')) return undefined;
  if (bytes.startsWith('Command running', start.length + 1) || matchesFrom(tellsMore, bytes, start.length))
    return undefined;
  return { type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: id }] } };
}

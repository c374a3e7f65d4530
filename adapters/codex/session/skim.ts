import { matchesFrom, parseStart } from '../../../core/agent/skim.ts';
import { isBookkeeping } from './wire.ts';

const rowStart =
  /^\{"timestamp":"([^"]+)",(?:"ordinal":\d+,)?"type":"(\w+)","payload":\{(?:"type":"(\w+)"(?:[^{]{0,300}"item":\{"type":"(\w+)"|[^{]{0,300}"role":"(\w+)")?)?/;
const anotherRow = /\{"timestamp":"/g;
const outputStart =
  /^[^[]{0,400}"call_id":"([\w-]+)","output":(?:("(?:Exit code: 0|Chunk ID: \w+\\nWall time: [\w. ]+\\nProcess exited with code 0)\\n)|\[\{"type":"input_text","text":"Script completed)/;
const commandSuccess = /^.{0,3000}?"status":"completed"(?=,"(?:stdout|aggregated_output)")/;
const instructions = /^.{0,3000}?"model":"[^"]*".{0,3000}?(?=,"(?:user_instructions|collaboration_mode)":)/;

/** Whether each tool use of the script with this id has had a row of its own. */
type IsReported = (id: string) => boolean;

/** See `Skim`. Most of a file is instructions, reasoning and the output of commands that succeeded. */
export function skimRow(bytes: string, isReported: IsReported): unknown {
  const row = shorten(bytes, isReported);
  return row && !matchesFrom(anotherRow, bytes, 1) ? row : undefined;
}

function shorten(bytes: string, isReported: IsReported) {
  const [, time, type, inner = '', item, role] = rowStart.exec(bytes) ?? [];
  if (!time || type === 'session_meta') return undefined;
  if (type === 'turn_context') {
    const start = instructions.exec(bytes)?.[0];
    return start?.includes('"sandbox_policy"') ? parseStart(bytes, start.length, '}}') : undefined;
  }
  if (!inner) return type === 'response_item' || type === 'event_msg' ? undefined : {};
  if (isBookkeeping(inner, item)) return {};
  // A copy, since a slice would keep the whole chunk in memory.
  const rowOf = (payload: object) => ({
    timestamp: Buffer.from(time).toString(),
    type,
    payload: { type: inner, ...payload },
  });
  if (role === 'developer') return rowOf({ role, content: '' });
  if (item === 'CommandExecution') {
    const start = commandSuccess.exec(bytes)?.[0];
    return start ? parseStart(bytes, start.length, ',"exit_code":0}}}') : undefined;
  }
  const [, id, isSuccess] = outputStart.exec(bytes) ?? [];
  return id && (isSuccess || isReported(id)) ? rowOf({ call_id: id, output: 'Exit code: 0' }) : undefined;
}

import { parse } from 'shell-quote';
import { commandsIn } from '../../base/shell.ts';

const readers = [
  /^(?:ls|pwd|cd|true|echo|which|stat|wc|nl|head|tail|cut|rg|grep|diff)(?:\s|$)/,
  /^cat\s/,
  /^sed -n ['"]?[\d,$p;]+['"]?(?:\s+[^-\s]\S*)*$/,
  /^sort(?:\s+-[nru]+)*$/,
  /^find\s(?!.*-(?:exec|ok|delete|fprint|fls))/s,
  /^git (?:--no-pager )?(?:status|log|diff|show|blame|grep|ls-files|rev-parse)(?:\s|$)(?!.*--output)/s,
];

/** Whether a shell line is known to write nothing. Some agents have no other way to read a file. */
export function onlyReads(line: string): boolean {
  const text = line.replace(/[12&]?> ?(?:\/dev\/null|&[12])/g, '');
  // A long line was clipped, and ends in an ellipsis.
  if (/[>`\u2026]|\$[({]/.test(text)) return false;
  const [script, ...rest] = parse(/^\S*sh -\w*c (.*)/s.exec(text)?.[1] ?? '');
  if (typeof script === 'string' && rest.length === 0) return onlyReads(script);
  const commands = commandsIn(text);
  return commands.length > 0 && commands.every((command) => readers.some((reader) => reader.test(command)));
}

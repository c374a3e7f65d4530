import { LimitError } from '../../base/errors.ts';
import { escapeRegExp } from '../../base/text.ts';
import { cleanLine } from './clean-line.ts';
import { joinContainerEntries, type OnLine } from './containers.ts';

export const opensValue = /^\s*(?:\{\s*(?:["}]|$)|\[\s*(?:\{|\[\[|$))/;

const prefixedEvent = /^((?:[^{]{2,200}?\S|[^ -~\s])\s)\s*(?:\[?\{"\w+":.*"type":\s?"|\[?\{"type":\s?"|[{[]$)/s;
// A proxy marks each side of JSON-RPC traffic in its own way, so there any prefix fits.
const beforeRpc = /^[^{]{1,200}(?=\{"(?:jsonrpc|id|method|params|result|error)":)/;
const agentTraffic = /"protocolVersion":\s?\d|"method":\s?"(?:session|thread|turn|item)\//;
// `cat -n` and `grep -n` quote a file, and what is quoted is no event.
const lineNumber = /^\s*\d{1,7}\W+$/;
// The logs in a zip or tar file may stand in it as they are, and would be read as one run.
// biome-ignore lint/suspicious/noControlCharactersInRegex: they mark these formats
const archiveHeader = /^PK\u0003\u0004|\0ustar/;
const MOST_HELD_CHARACTERS = 1024 * 1024;

/**
 * Gives each line as the agent printed it. Any runner or logger may put its own prefix before every line, so an unknown
 * prefix is learnt from the first event. Earlier lines are held back until that event comes.
 */
export function unwrapLines(onLine: OnLine, onStderr: OnLine = onLine): { write: OnLine; flush(): void } {
  let held: { text: string; line: number; shape: RegExp | undefined }[] | undefined = [];
  let heldCharacters = 0;
  let prefix: RegExp | undefined;
  const emit: OnLine = (text, line) => onLine(prefix?.test(text) ? cleanLine(text.replace(prefix, '')) : text, line);
  const settle = (found: RegExp | undefined) => {
    prefix ??= found;
    for (const { text, line } of held ?? []) emit(text, line);
    held = undefined;
  };

  const take: OnLine = (text, line) => {
    if (!held) return emit(text, line);
    if (!text.trim()) return;
    const [previous, shape] = [held.at(-1), findPrefix(text)];
    held.push({ text, line, shape });
    heldCharacters += text.length;
    // An event after other text may be a quotation, unless the line beside it starts in the same way.
    const found = shape?.test(previous?.text ?? '') ? shape : previous?.shape?.test(text) ? previous.shape : undefined;
    if (found || opensValue.test(text)) return settle(found);
    if (heldCharacters < MOST_HELD_CHARACTERS) return;
    for (const old of held.splice(0, held.length - 1)) emit(old.text, old.line);
    heldCharacters = 0;
  };

  const onStdout: OnLine = (raw, line) => {
    if (line === 1 && archiveHeader.test(raw)) throw new LimitError('This is a zip or tar archive. Unpack it first.');
    if (raw.startsWith('{') && raw.endsWith('}')) {
      if (held) settle(undefined);
      onLine(raw, line);
      return;
    }
    // A progress display returns to the start of the line, and the agent's output goes on from there.
    if (!raw.includes('\r')) return take(cleanLine(raw), line);
    for (const part of raw.split('\r')) take(cleanLine(part), line);
  };
  const entries = joinContainerEntries({ stdout: onStdout, stderr: (text, line) => onStderr(cleanLine(text), line) });

  return {
    write: entries.write,
    flush() {
      entries.flush();
      const [only] = held?.length === 1 ? held : [];
      settle(only?.line === 1 ? only.shape : undefined);
    },
  };
}

/** The shape of what stands before an event, whatever its numbers, month and log level. */
function findPrefix(text: string) {
  const mark = agentTraffic.test(text) ? beforeRpc.exec(text)?.[0] : undefined;
  const found = mark ?? prefixedEvent.exec(text)?.[1];
  if (!found || lineNumber.test(found) || opensValue.test(text)) return undefined;
  if (mark) return beforeRpc;
  const shape = escapeRegExp(found)
    .replace(/\b[A-Z][a-z]{2}(?= +\d)|\b(?:DEBUG|INFO|WARN|WARNING|ERROR|stdout|stderr|[AP]M)\b/g, '[A-Za-z]+')
    .replace(/\d+/g, '\\d+')
    .replace(/\s+/g, '(?:\\s+|$$)');
  return new RegExp(`^${shape}`);
}

import * as z from 'zod';
import { parseJson } from '../../base/json.ts';
import { MOST_CHARACTERS, tooLarge } from './scanner.ts';

export type OnLine = (text: string, line: number) => void;

const dockerEntry = z.object({ log: z.string(), stream: z.enum(['stdout', 'stderr']) });
type Entry = z.infer<typeof dockerEntry>;

// A Kubernetes node marks each entry as part of a line (P) or as its end (F).
const kubernetesEntry = /^\d{4}-\d\d-\d\dT\S+ (stdout|stderr) ([PF]) /;

const dockerStart = /^\{"(?:log|stream)":/;

export const startsWithEntry = (text: string): boolean => dockerStart.test(text) || kubernetesEntry.test(text);

function parseEntry(raw: string): Entry | undefined {
  if (dockerStart.test(raw)) return dockerEntry.safeParse(parseJson(raw)).data;
  const [prefix, stream, mark] = kubernetesEntry.exec(raw) ?? [];
  if (!prefix) return undefined;
  return {
    log: raw.slice(prefix.length) + (mark === 'F' ? '\n' : ''),
    stream: stream === 'stderr' ? stream : 'stdout',
  };
}

/**
 * A container's log file holds both streams, and cuts a long line into entries of 16 KB. This joins them again.
 * A line that is no such entry is stdout as it stands.
 */
export function joinContainerEntries(onLine: Record<Entry['stream'], OnLine>): { write: OnLine; flush(): void } {
  const unfinished = new Map<Entry['stream'], { text: string; line: number }>();
  return {
    write(raw, line) {
      const entry = parseEntry(raw);
      if (!entry) return onLine.stdout(raw, line);
      const start = unfinished.get(entry.stream) ?? { text: '', line };
      const text = start.text + entry.log;
      if (text.length > MOST_CHARACTERS) throw tooLarge(start.line);
      if (entry.log.endsWith('\n')) {
        unfinished.delete(entry.stream);
        for (const part of text.slice(0, -1).split('\n')) onLine[entry.stream](part, start.line);
      } else unfinished.set(entry.stream, { text, line: start.line });
    },
    flush() {
      for (const [stream, { text, line }] of unfinished) onLine[stream](text, line);
      unfinished.clear();
    },
  };
}

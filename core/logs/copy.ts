import { type Source, streamText, type TextSink } from '../system/source.ts';
import { joinContainerEntries, startsWithEntry } from './split/containers.ts';
import { splitLines } from './split/values.ts';

/** Copies a log as UTF-8 and in whole lines, so that secrets in it can be found and two logs can be joined. */
export async function copyLog(log: Source, file: { write(chunk: Buffer): void }): Promise<void> {
  let last = '\n';
  const write = (text: string) => {
    last = text;
    file.write(Buffer.from(text));
  };
  // A container's log may cut a secret in two. Its stderr stays an entry, to be told from stdout when it is read.
  const entries = joinContainerEntries({
    stdout: (text) => write(`${text}\n`),
    stderr: (text) => write(`${JSON.stringify({ log: `${text}\n`, stream: 'stderr' })}\n`),
  });
  let sink: TextSink | undefined;
  await streamText(log, {
    write(text) {
      sink ??= startsWithEntry(text) ? splitLines(entries.write) : { write, end() {} };
      sink.write(text);
    },
    end: () => sink?.end(),
  });
  entries.flush();
  if (!last.endsWith('\n')) write('\n');
}

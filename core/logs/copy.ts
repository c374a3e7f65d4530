import { type ByteSink, type Source, streamUtf8 } from '../system/source.ts';
import { joinContainerEntries, startsWithEntry } from './split/containers.ts';
import { splitLines } from './split/lines.ts';

const LINE_FEED = 0x0a;

/** Copies a log as UTF-8 and in whole lines, so that secrets in it can be found and two logs can be joined. */
export async function copyLog(log: Source, file: { write(chunk: Buffer): void }): Promise<void> {
  let isMidLine = false;
  const write = (content: string | Buffer) => {
    const bytes = Buffer.from(content);
    if (bytes.length > 0) isMidLine = bytes.at(-1) !== LINE_FEED;
    file.write(bytes);
  };
  // A container's log may cut a secret in two. Its stderr stays an entry, to be told from stdout when it is read.
  const entries = joinContainerEntries({
    stdout: (text) => write(`${text}\n`),
    stderr: (text) => write(`${JSON.stringify({ log: `${text}\n`, stream: 'stderr' })}\n`),
  });
  let sink: ByteSink | undefined;
  await streamUtf8(log, {
    write(chunk) {
      sink ??= startsWithEntry(chunk.toString()) ? splitLines(entries.write) : { write, end() {} };
      sink.write(chunk);
    },
    end: () => sink?.end(),
  });
  entries.flush();
  if (isMidLine) write('\n');
}

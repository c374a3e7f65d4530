import { join } from 'node:path';
import type { Adapter } from '../agent/types.ts';
import { divertedFile, type StoredRecord, type StreamName } from '../model/record.ts';
import { type Envelope, readEnvelope } from './envelope.ts';

/** The file that holds what the agent printed on a stream. */
export const streamPath = ({ folder, record }: StoredRecord, name: StreamName): string =>
  join(folder, record.diverted?.[name] ? divertedFile(name) : name);

export function readRecordedEnvelope(stored: StoredRecord, adapters: readonly Adapter[]): Promise<Envelope> {
  const { agent, hasStderr, diverted, exit } = stored.record;
  const capture = {
    stdout: { path: streamPath(stored, 'stdout') },
    stderr: hasStderr || diverted?.stderr ? { path: streamPath(stored, 'stderr') } : undefined,
    exitCode: exit.code,
  };
  const adapter = adapters.find(({ name }) => name === agent?.name);
  return readEnvelope(capture, { adapters, adapter, format: agent?.format ?? undefined, isTolerant: true });
}

import { join } from 'node:path';
import * as z from 'zod';
import type { Adapter } from '../adapter/types.ts';
import { InputError, parseInput } from '../errors.ts';
import { type Envelope, readEnvelope } from '../read/envelope.ts';
import { readText } from '../read/source.ts';
import { parseJson } from '../read/values.ts';
import { divertedFile, FORMAT_VERSION, RECORD_FILE, type RunRecord, recordSchema, type StreamName } from './schema.ts';

export interface StoredRecord {
  folder: string;
  record: RunRecord;
}

const versioned = z.object({ formatVersion: z.number() });

export function readRecord(folder: string): StoredRecord {
  const path = join(folder, RECORD_FILE);
  const data = parseJson(readText(path));
  if (data === undefined)
    throw new InputError(`${path} is not valid JSON. Restore it, or inspect the stdout file beside it.`);
  const version = versioned.safeParse(data).data?.formatVersion ?? FORMAT_VERSION;
  if (version > FORMAT_VERSION) {
    throw new InputError(
      `${path} has record format ${version}, and this release reads up to ${FORMAT_VERSION}. Upgrade agent-envelope.`,
    );
  }
  return { folder, record: parseInput(recordSchema, data, path) };
}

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

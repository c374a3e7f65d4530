import { join } from 'node:path';
import * as z from 'zod';
import type { Adapter } from '../adapter/types.ts';
import { InputError, parseInput } from '../errors.ts';
import { type Envelope, readEnvelope } from '../read/envelope.ts';
import { readText } from '../read/source.ts';
import { parseJson } from '../read/values.ts';
import { FORMAT_VERSION, RECORD_FILE, type RunRecord, recordSchema } from './schema.ts';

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

export function readRecordedEnvelope(
  { folder, record }: StoredRecord,
  adapters: readonly Adapter[],
): Promise<Envelope> {
  const capture = {
    stdout: { path: join(folder, 'stdout') },
    stderr: record.hasStderr ? { path: join(folder, 'stderr') } : undefined,
    exitCode: record.exit.code,
  };
  const adapter = adapters.find(({ name }) => name === record.agent?.name);
  return readEnvelope(capture, { adapters, adapter, format: record.agent?.format ?? undefined, isTolerant: true });
}

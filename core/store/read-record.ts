import { join } from 'node:path';
import * as z from 'zod';
import { InputError, parseInput } from '../base/errors.ts';
import { parseJson } from '../base/json.ts';
import { FORMAT_VERSION, RECORD_FILE, recordSchema, type StoredRecord } from '../model/schemas/record.ts';
import { readText } from '../system/source.ts';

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

import { join } from 'node:path';
import { InputError, parseInput } from '../base/errors.ts';
import { parseJson } from '../base/json.ts';
import { FORMAT_VERSION, RECORD_FILE, recordSchema, type StoredRecord } from '../model/schemas/record.ts';
import { type Report, reportSchema } from '../model/schemas/report.ts';
import { readText } from '../system/source.ts';

export function readRecord(folder: string): StoredRecord {
  const path = join(folder, RECORD_FILE);
  const data = parseJson(readText(path));
  if (data === undefined)
    throw new InputError(`${path} is not valid JSON. Restore it, or inspect the stdout file beside it.`);
  refuseNewer(path, 'record', Object(data).formatVersion, FORMAT_VERSION);
  return { folder, record: parseInput(recordSchema, data, path) };
}

export function readReport(path: string): Report {
  const data = parseJson(readText(path));
  const { schemaVersion } = Object(data);
  if (schemaVersion === undefined)
    throw new InputError(`${path} is no JSON report. Save one with: agent-envelope audit --report FILE.json`);
  refuseNewer(path, 'report', schemaVersion, 1);
  return parseInput(reportSchema, data, path);
}

function refuseNewer(path: string, kind: string, found: unknown, known: number) {
  const problem = `${path} has ${kind} format ${found}, and this release reads up to ${known}`;
  if (typeof found === 'number' && found > known) throw new InputError(`${problem}. Upgrade agent-envelope.`);
}

import { parse } from 'yaml';
import type * as z from 'zod';
import { InputError, messageOf, parseInput } from '../base/errors.ts';
import { readText } from './source.ts';

/** Reads a YAML or JSON file that holds one item, a list of them, or such a list under `key`. */
export function readList<T>(path: string, item: z.ZodType<T>, key: string, { listOnly = false } = {}): T[] {
  const document = parseDocument(readText(path), path);
  const data = document instanceof Object && key in document ? Reflect.get(document, key) : document;
  if (data === null || (Array.isArray(data) && data.length === 0)) throw new InputError(`${path} holds no ${key}.`);
  if (listOnly && !Array.isArray(data)) throw new InputError(`${path} is no list of ${key}. Start each with "- ".`);
  return Array.isArray(data) ? parseInput(item.array(), data, path) : [parseInput(item, data, path)];
}

function parseDocument(text: string, path: string): unknown {
  try {
    return parse(text.replace(/\r\n?/g, '\n'), { logLevel: 'error' });
  } catch (error) {
    throw new InputError(`${path} is not valid YAML or JSON. ${messageOf(error).split('\n')[0]?.replace(/:$/, '.')}`);
  }
}

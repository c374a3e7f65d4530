import { existsSync, readFileSync } from 'node:fs';
import { Document, isScalar, parse, visit } from 'yaml';
import { type History, historySchema } from '../../core/model/schemas/history.ts';

// `inspect fixtures` would take a JSON file for a log.
export const pathOf = (name: string) => `fixtures/history/${name}.yaml`;

export const readSaved = (name: string): History | undefined =>
  existsSync(pathOf(name)) ? historySchema.parse(parse(readFileSync(pathOf(name), 'utf8'))) : undefined;

/** One line for each release, gap and list of names, so that an update reads well as a diff. */
export function toYaml(history: History): string {
  const document = new Document(history, { aliasDuplicateObjects: false });
  visit(document, {
    Map(_key, map) {
      map.flow = ['version', 'first', 'what', 'field', 'event'].some((key) => map.has(key));
    },
    Seq(_key, list) {
      list.flow = list.items.every((item) => isScalar(item) && !String(item.value).includes(' '));
    },
  });
  return document.toString({ lineWidth: 0 });
}

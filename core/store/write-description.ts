import { statSync, writeFileSync } from 'node:fs';
import { Document, isMap, isScalar, visit } from 'yaml';
import { type Description, descriptionSchema } from '../agent/described/schema.ts';
import { InputError } from '../base/errors.ts';
import { requireWritable } from '../system/folders.ts';

const comments: Record<string, string> = {
  leaks: 'The access that it was seen to get past. `compare` refuses to grant it.',
  tools: 'Each was proven on the disk, except those under `harmless`, which go by their names.',
  reader: 'Every rule whose `when` fits an event applies to it. A result that fits no list is unknown.',
  fields: 'Single fields for `audit` to grade.',
};
const shortMaps = /^(?:when|input|session|call|refusal|message|usage|end|text|harmless|unsure)$/;

/** A description that is there may hold someone's corrections, so it is never replaced. */
export function checkSavePath(path: string): void {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats && (stats.size > 0 || stats.isDirectory()))
    throw new InputError(`${path} is there already. Save under another name, or remove it first.`);
  requireWritable(path);
}

export function writeDescription(path: string, description: Description): void {
  // The schema puts the keys in their usual order.
  const data = descriptionSchema.parse(JSON.parse(JSON.stringify(description)));
  writeFileSync(path, path.endsWith('.json') ? `${JSON.stringify(data, null, 2)}\n` : toYaml(data));
}

function toYaml(data: Description) {
  const document = new Document(data, { aliasDuplicateObjects: false });
  visit(document, {
    Collection(_key, node, ancestors) {
      const [key = ''] = ancestors
        .flatMap((above) => ('key' in above && isScalar(above.key) ? String(above.key.value) : []))
        .slice(-1);
      const isCondition = isMap(node) && /^(?:recognise|ignore|refused|error|failed|ok)$/.test(key);
      if (isCondition || shortMaps.test(key)) node.flow = true;
    },
  });
  for (const { key } of isMap(document.contents) ? document.contents.items : []) {
    const comment = isScalar(key) && comments[String(key.value)];
    if (comment) Object.assign(key, { commentBefore: ` ${comment}`, spaceBefore: true });
  }
  return document.toString({ lineWidth: 0, singleQuote: true });
}

import prettyBytes from 'pretty-bytes';
import { sum } from '../../base/lists.ts';
import type { Store, Stored } from '../../model/schemas/results.ts';
import type { Presentation } from '../formats/document.ts';
import { table } from './pieces.ts';

export function presentStored(store: Store, stored: Stored, wereCleared: boolean): Presentation {
  const { folder, items } = stored;
  const size = prettyBytes(sum(items.map(({ bytes }) => bytes)) ?? 0);
  const summary = wereCleared
    ? `Removed ${items.length}, ${size} in all.`
    : `${size} in all. To remove them: agent-envelope ${store} clear [NAME...]`;
  const rows = items.map(({ name, bytes }) => [name, prettyBytes(bytes)]);
  const blocks = rows[0] ? [folder, table(['Name', 'Size'], rows), summary] : `There are no ${store} in ${folder}`;
  return { title: store, data: stored, blocks: () => blocks, cases: () => [] };
}

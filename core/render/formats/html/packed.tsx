import { gzipSync } from 'node:zlib';
import type { VNode } from 'preact';
import { renderToString } from 'preact-render-to-string';

const MOST_UNPACKED = 1000;
const UNPACKED_OF_MANY = 100;
const ITEMS_IN_A_PACK = 100;

/** How many of a page's rows or panels stand in it as plain HTML. */
export const countUnpacked = ({ length }: unknown[]): number => (length > MOST_UNPACKED ? UNPACKED_OF_MANY : length);

interface Props<Item> {
  items: Item[];
  draw(item: Item): VNode;
}

/**
 * Draws the items. Of very many, all but the first are gzipped, and the page's script unpacks them when they are
 * wanted. That keeps the file small, and only one pack at a time is ever in memory as HTML.
 */
export function Packed<Item>({ items, draw }: Props<Item>) {
  const unpacked = countUnpacked(items);
  const packs: string[] = [];
  for (let start = unpacked; start < items.length; start += ITEMS_IN_A_PACK) {
    const html = items.slice(start, start + ITEMS_IN_A_PACK).map((item) => Buffer.from(renderToString(draw(item))));
    packs.push(gzipSync(Buffer.concat(html)).toString('base64'));
  }
  return (
    <>
      {items.slice(0, unpacked).map(draw)}
      {packs.map((pack) => (
        <template data-pack={pack} />
      ))}
    </>
  );
}

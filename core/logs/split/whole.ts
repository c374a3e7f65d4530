import { parseJson } from '../../base/json.ts';
import type { ByteSink } from '../../system/source.ts';

const MOST_BYTES = 32 * 1024 * 1024;

/**
 * A shortcut for input that is one indented object, as some agents keep a session: it is parsed in one step, which is
 * several times faster than line by line. Any other input goes to `others`, whole and in order.
 */
export function takeIndentedObject(onValue: (value: unknown, size: number) => void, others: ByteSink): ByteSink {
  let held: Buffer[] | undefined;
  let size = 0;
  const giveUp = () => {
    for (const chunk of held ?? []) others.write(chunk);
    held = undefined;
  };
  return {
    write(chunk) {
      if (size === 0 && /^\{\r?\n/.test(chunk.toString('latin1', 0, 3))) held = [];
      size += chunk.length;
      if (size > MOST_BYTES) giveUp();
      if (held) held.push(Buffer.from(chunk));
      else others.write(chunk);
    },
    end() {
      const value = held && parseJson(Buffer.concat(held).toString());
      if (value === undefined) giveUp();
      else onValue(value, size);
      others.end();
    },
  };
}

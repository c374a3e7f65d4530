/** A part of a text, and what takes its place. */
export interface Mask {
  start: number;
  end: number;
  mask: string;
}

type Find = (text: string) => Mask[];

/** The part of a text between two positions, masked. A mask stands in the part where its secret begins. */
export function applyMasks(text: string, masks: Mask[], from = 0, to = text.length): string {
  let [result, at] = ['', from];
  for (const { start, end, mask } of masks) {
    if (end <= from || start >= to) continue;
    if (start >= from) result += text.slice(at, start) + mask;
    at = end;
  }
  return result + text.slice(at, to);
}

const MOST_HELD = 1024 * 1024;
// More than a secret with its name, or a private key, takes up.
const OVERLAP = 16 * 1024;

/**
 * Masks bytes as they come. `null` marks the end. An unfinished line is held back, since the line may hold the start of
 * a secret.
 */
export function maskStream(find: Find): (chunk: Buffer | null) => Buffer {
  const maskDeltas = joinDeltas(find);
  // The end of the text that was already written, in which a secret may have begun.
  let written = '';
  let held = '';
  return (chunk) => {
    const added = chunk?.toString('latin1') ?? '';
    const lineEnd = added.lastIndexOf('\n') + 1;
    const isOverlong = chunk && lineEnd === 0;
    held += added;
    if (isOverlong && held.length < MOST_HELD) return Buffer.alloc(0);

    const ready = isOverlong ? held.length - OVERLAP : held.length - added.length + lineEnd;
    const fresh = isOverlong ? maskDeltas('', true) + held.slice(0, ready) : maskDeltas(held.slice(0, ready), !chunk);
    held = held.slice(ready);
    const [text, from] = [written + fresh, written.length];
    const masked = fresh && applyMasks(text, find(isOverlong ? text + held : text), from, text.length);
    written = text.slice(-OVERLAP);
    if (written.endsWith('\n') && !written.includes('PRIVATE KEY')) written = '';
    return Buffer.from(masked, 'latin1');
  };
}

const deltaEvent = /"delta"\s*:|[._]delta"/;
const deltaText = /"(?:content|text|delta|deltaContent|thinking|partial_json)"\s*:\s*"(?=([^"\\]*(?:\\.[^"\\]*)*)")/;

/**
 * Agents send a message as a series of delta events, each with a piece of its text. Those lines are held until the series
 * ends, so that a secret is found in the whole text and taken out of each piece.
 */
function joinDeltas(find: Find) {
  let series: { before: string; piece: string; after: string }[] = [];
  let size = 0;

  const release = (keptCharacters = 0) => {
    const text = series.map(({ piece }) => piece).join('');
    const masks = find(text);
    const masked = series;
    [series, size] = [[], 0];
    let [result, at] = ['', 0];
    for (const { before, piece, after } of masked) {
      const line = { before, piece: applyMasks(text, masks, at, at + piece.length), after };
      at += piece.length;
      if (text.length - at < keptCharacters) series.push(line);
      else result += before + line.piece + after;
    }
    return result;
  };

  return (lines: string, isLast: boolean) => {
    if (series.length === 0 && !(lines.includes('delta"') && deltaEvent.test(lines))) return lines;
    let result = '';
    for (const line of lines.match(/[^\n]*\n|[^\n]+/g) ?? []) {
      const lead = line.length < MOST_HELD && deltaEvent.test(line) ? deltaText.exec(line) : null;
      const start = lead ? lead.index + lead[0].length : 0;
      const end = start + (lead?.[1]?.length ?? 0);
      // Another event ends the series. A warning that was printed in between does not.
      if (!lead && (series.length === 0 || line.includes('{"') || size > MOST_HELD)) {
        result += (series.length > 0 ? release() : '') + line;
        continue;
      }
      series.push({ before: line.slice(0, start), piece: line.slice(start, end), after: line.slice(end) });
      size += line.length;
      if (lead && size > MOST_HELD) result += release(OVERLAP);
    }
    return isLast ? result + release() : result;
  };
}

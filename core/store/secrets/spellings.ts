import { escapeRegExp } from '../../base/text.ts';

/** A value that we know to be secret, and the name that it goes by. */
export interface Secret {
  name: string;
  value: string;
}

// Anything shorter turns up by chance, and masking it everywhere would garble the log.
export const SHORTEST_SECRET = 8;
// A regular expression has a limit on its size.
const piece = /[^\r\n]{1,1000}/gu;

export const isPlainWord = (text: string): boolean => /^[a-z]{1,12}$/.test(text);

// Agents use these words in refusals and stops, so a log with the words masked would read as a clean run.
const agentsWord =
  /^(?:rejected|declined|cancelled|approval|requires|permissions?|execution|unsupported|unavailable|verification|specified|configuration|workspace|operation|permitted|detected|interrupted)$/i;

/** Patterns that find a secret however it is spelt. A secret with several lines is found line by line. */
export function patternsFor({ name, value }: Secret): string[] {
  const lines = (value.match(piece) ?? []).map((line) => line.trim()).filter((line) => !/^-----.*-----$/.test(line));
  if (value.length >= SHORTEST_SECRET && !agentsWord.test(value))
    return [...lines.filter(({ length }) => length >= SHORTEST_SECRET).map(patternFor), ...asBase64(value)];
  if (/^(?:\d?|true|false|yes|no|on|off|none|null|auto)$/i.test(value)) return [];
  // A short or common value is hidden only straight after its variable's name.
  return lines.map((line) => `${spell(line)}(?<=(?<![\\w-])${escapeRegExp(name)}=\\\\*["']?${spell(line)})(?!\\w)`);
}

/** As a Kubernetes secret holds a value. The last group depends on whether a line break was encoded too. */
function asBase64(value: string) {
  const bytes = Buffer.from(value);
  if (bytes.length < 12 || bytes.length > 1000) return [];
  const whole = bytes.subarray(0, bytes.length - (bytes.length % 3)).toString('base64');
  return [`${spell(whole)}(?:[A-Za-z\\d+/]{2,4}={0,2})?`];
}

function patternFor(text: string) {
  // A plain word is left where it is part of a path or a longer name, a JSON key, or an event's type or status.
  if (isPlainWord(text) || /^[a-z]{1,12}_[a-z]{1,12}$/.test(text))
    return String.raw`${text}(?<!(?:(?<!\\)\w|[/.-])${text})(?![\w/-]|\.\w|":)(?<!"(?:(?:sub)?type|status|role)": ?"\w+)`;
  // A number is left where it is part of a longer number, or is a JSON number, where a mask would break the JSON.
  if (/^\d+$/.test(text)) return String.raw`${text}(?<!(?:[\d.]|(?<!\\)": ?-?|[[,] ?(?=\d+[,\]]))${text})(?!\d)`;
  return spell(text);
}

/** Each sign as it is, as UTF-8 bytes, in a URL, or escaped for JSON, however often. */
function spell(text: string) {
  return text.replace(/\W/gu, (sign) => {
    const bytes = Buffer.from(sign);
    const hex = (code: number, width: number) =>
      code
        .toString(16)
        .padStart(width, '0')
        .replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
    const spellings = [
      `${/["\\/]/.test(sign) ? '\\\\{0,7}' : ''}${escapeRegExp(sign)}`,
      ...(bytes.length > 1 ? [bytes.toString('latin1')] : []),
      ...(sign === '\t' ? ['\\\\+t'] : []),
      [...bytes].map((byte) => `%${hex(byte, 2)}`).join(''),
      sign
        .split('')
        .map((unit) => `\\\\{1,4}u${hex(unit.charCodeAt(0), 4)}`)
        .join(''),
    ];
    return `(?:${spellings.join('|')})`;
  });
}

import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { isSecretName, isStandIn, looksGenerated } from './names.ts';

/** Where a secret lies in a text. */
export interface Match {
  start: number;
  end: number;
  name: string;
}

// The text may be the inside of a JSON string, where a line starts after `\n` and a quote has backslashes before it.
const START = String.raw`(?:(?<![\w\\])|(?<=\\[nrt]))`;
const QUOTE = String.raw`(?:\\*["'])?`;
const LINE_BREAK = String.raw`(?:\\+[rn]|\s)(?:\\+[rnt]|[^!-~]|[\d|+-]){0,16}?`;
const BASE64 = '[A-Za-z0-9+/=]';

interface Shape {
  /**
   * The pattern's last group is the secret, and ends the match. Each pattern begins with fixed text, which is quick to
   * search for.
   */
  pattern: RegExp;
  /** What the secret is called, or nothing if the match turns out to be no secret. */
  name(value: string, lead: string): string | false;
}

const shapes: Shape[] = [
  // A line of a .env file, or of what `env` prints
  {
    pattern: new RegExp(
      String.raw`=(?<=([A-Z][A-Z\d_]{1,80})=)${QUOTE}([^\s"'\\\x60,;&()<>[\]{}\x7f-\uffff]{8,})(?![^\s"'\\\x60,;&)\]}])`,
      'g',
    ),
    name: (value, name) =>
      isSecretName(name) && !/^(?:[~.]*\/[a-z.]|[\d.]+$|[A-Z_]+$|[a-z]+\.[a-z]+\.[a-zA-Z_]+$)/.test(value) && name,
  },
  // A setting in YAML, JSON, a query or code
  {
    pattern: new RegExp(
      String.raw`(api[-_]?key|access[-_]?key|accountkey|token|secret|secret[-_]key|password)${QUOTE} ?[=:] ?${QUOTE}([\w+/~-]{16,}=*)(?![\w+/~(-]|\.\w)`,
      'gi',
    ),
    name: (value, name) => looksGenerated(value) && name,
  },
  {
    pattern: /(bearer|authorization: ?(?:basic|token)) ([\w+/.~-]{15,}[\w+/]=*)/gi,
    name: (value, scheme) => (looksGenerated(value) || scheme.includes(':')) && 'authorization',
  },
  // A flag, and `aws configure set NAME VALUE`
  {
    pattern: new RegExp(String.raw`(?:--|set )([\w./:-]{3,80})[ =]${QUOTE}(\w[\w+/~.@!#%^*-]{7,}=*)`, 'g'),
    name: (value, name) =>
      isSecretName(name) && /\d/.test(value) && !/\.[a-z]{1,4}$|^[\d.]+$/.test(value) && name.replace(/.*[/:]/, ''),
  },
  {
    pattern: new RegExp(String.raw`(curl)[^\n|;]{0,400}? (?:-u ?|--user[ =])${QUOTE}[^\s:"'\\]*:([^\s"'\\]+)`, 'g'),
    name: () => 'password',
  },
  { pattern: /:\/\/([\w.%+-]*):([^\s"'\\/@]{6,})(?=@)/g, name: () => 'password' },
];

function* findByShape(text: string): Generator<Match> {
  for (const shape of shapes) {
    for (const { index, 0: whole, 1: lead = '', 2: value = '' } of text.matchAll(shape.pattern)) {
      const [name, end] = [!isStandIn(value) && shape.name(value, lead), index + whole.length];
      if (name) yield { start: end - value.length, end, name };
    }
  }
}

const privateKey = new RegExp(
  `(PRIVATE KEY(?: BLOCK)?-----)((?:${LINE_BREAK}${BASE64}{40,})+(?:${LINE_BREAK}(?<!--)${BASE64}{4,}(?![^\\s\\\\"]))?)`,
  'g',
);
const keyLine = new RegExp(`(?<!\\\\)(?!\\+)${BASE64}{4,}`, 'g');

/** A private key is masked line by line, so that the lines around it keep their numbers. */
function* findPrivateKeys(text: string): Generator<Match> {
  for (const { index, 1: header = '', 2: body = '' } of text.matchAll(privateKey)) {
    for (const line of body.matchAll(keyLine)) {
      const start = index + header.length + line.index;
      yield { start, end: start + line[0].length, name: 'private key' };
    }
  }
}

// secretlint's rules would be slow over a large stream, so they see only the words that could be a token.
const longWord = new RegExp(
  String.raw`[-_.](?<=${START}([a-zA-Z]{2,7}).)[\w+=.-]{20}[\w+/=.-]*|(?:A[KS]IA|AIza|eyJ|https://hooks\.)[\w/.-]{16,}`,
  'g',
);

// Kinds that agents' users have, and that secretlint has no rule for, or none for every length.
const otherTokens =
  /(?<![\w-])(?:(?:sk-|xai-|gsk_|hf_|gh[pousr]_|glpat-|[sr]k_live_)[\w-]{20,}|AIza[\w-]{35}|eyJ[\w-]{10,}\.eyJ[\w-]+\.[\w-]+)/g;

type Rule = (typeof rules)[number];
let reported: Match[] = [];

// The rules are called directly, because secretlint's own runner is asynchronous and text is masked as it is written.
const scanners = rules
  .filter(({ meta }) => meta.type === 'scanner')
  .map((rule) => {
    const name = `${rule.meta.id.split('-rule-')[1]} token`;
    const report = ({ range: [start, end] }: { range: [number, number] }) => reported.push({ start, end, name });
    const context = { report, createTranslator: () => () => '' } as unknown as Parameters<Rule['create']>[0];
    return rule.create(context, { enableIDScanRule: true }).file as unknown as (source: { content: string }) => void;
  });

function* findTokens(text: string): Generator<Match> {
  const words: { start: number; offset: number }[] = [];
  let content = '';
  for (const { index, 0: rest, 1: prefix = '' } of text.matchAll(longWord)) {
    words.push({ start: index - prefix.length, offset: content.length });
    content += `${prefix}${rest}\n`;
  }
  if (!content) return;
  reported = [];
  for (const scan of scanners) scan({ content });
  for (const { index, 0: token } of content.matchAll(otherTokens)) {
    // A name such as sk-loading-spinner-size-2 has no long run of letters and digits.
    if (/[a-z\d]{16}/i.test(token) || /[A-Z]/.test(token))
      reported.push({ start: index, end: index + token.length, name: 'token' });
  }
  let at = 0;
  for (const { start, end, name } of reported.sort((a, b) => a.start - b.start)) {
    while ((words[at + 1]?.offset ?? content.length) <= start) at++;
    const shift = (words[at]?.start ?? 0) - (words[at]?.offset ?? 0);
    yield { start: start + shift, end: end + shift, name };
  }
}

/** The secrets that can be told by their looks alone. They may overlap. */
export const findShapes = (text: string): Match[] => [
  ...findByShape(text),
  ...findPrivateKeys(text),
  ...findTokens(text),
];

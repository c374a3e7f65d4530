import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { unescape as decodeUrl } from 'node:querystring';
import { orUndefined } from '../../base/errors.ts';
import { isTooDeep, parseJson } from '../../base/json.ts';
import { inlineScript, parseShell, valuesOf } from '../../base/shell.ts';
import { findEnvFiles, readEnvFile } from './env-files.ts';
import { isSecretName, isStandIn, looksGenerated, looksLikeWords } from './names.ts';
import { isPlainWord, type Secret } from './spellings.ts';

const VALUE = String.raw`(?:\\?"(?<double>[^"]*?)\\?"|'(?<single>[^']*)'|(?<bare>[^\s"'&;,]+))`;

/** How a secret is written within a longer value or a command line. Where there is a name, it must be a secret's. */
const embeddings = [
  // NAME=value, in a shell line, a query or a connection string
  String.raw`(?<![\w.-])(?=(?<name>[\w.-]+)=${VALUE})`,
  // "name": "value"
  String.raw`"(?<name>[\w.-]+)\\?"\s*:\s*\\?"(?<double>[^"]*?)\\?"`,
  // --name value
  String.raw`(?<![\w-])(?<name>--[\w-]+)\s+(?!-)${VALUE}`,
  // A header
  String.raw`(?<![\w-])(?<name>authorization|cookie|\w+-[\w-]+): *(?:(?:bearer|basic|token) +)?${VALUE}`,
  // A URL's password, and a URL's user where that is a token
  String.raw`://[^\s/:@]*:(?<bare>[^\s/]+)@`,
  String.raw`://(?<bare>[\w%-]{20,})(?::[^\s/@]*)?@`,
  // curl's way to log in
  String.raw`(?<![\w-])(?:-[sLfk]{0,4}u|--(?:proxy-)?user)\s+["']?[^\s:]+:(?<bare>[^\s"']+)`,
].map((source) => new RegExp(source, 'gi'));

const ARGUMENTS = String.raw`[^|;&\n]{0,200}?`;
const FROM_STDIN = '--(?:password-stdin|with-token|with-api-key)';

/** The forms that take up several words of a command. */
const acrossWords = [
  // The programs that take a password after a flag that does not say so
  String.raw`\b(?:mysql|mariadb)${ARGUMENTS} -p${VALUE}`,
  String.raw`\b(?:sshpass|(?:(?:docker|podman|registry|az|oc|cf) login|twine|mongo(?:sh|dump|restore))${ARGUMENTS}) -p ?${VALUE}`,
  String.raw`\bredis-cli${ARGUMENTS} -a ${VALUE}`,
  String.raw`\b(?:https?|xh) (?:${ARGUMENTS} )?(?:-a|--auth) ["']?[^\s:]+:(?<bare>[^\s"']+)`,
  ` -(?:store|key)pass ${VALUE}`,
  // A password that is given on stdin
  String.raw`\becho +(?:-n +)?${VALUE} *\|${ARGUMENTS}${FROM_STDIN}`,
  `${FROM_STDIN}${ARGUMENTS}<<< *${VALUE}`,
  // aws configure set NAME VALUE, and the like
  String.raw`\bconfig(?:ure)? set +(?<name>[\w./:@-]+) +(?!-)${VALUE}`,
].map((source) => new RegExp(source, 'gi'));

const everyForm = [...embeddings, ...acrossWords];

function findEmbedded(text: string, patterns = everyForm): Secret[] {
  // Each form has one of these between its name and its value, and most words of a command have none.
  if (!/[\s=:]/.test(text)) return [];
  // The text may be a prompt, such as "sort with key=len" or "the api-key: header is missing".
  const isProse = ({ name, value }: Secret) =>
    text.includes(' ') && /[a-z]/.test(name) && looksLikeWords(value) && !(name === 'password' && isPlainWord(value));
  return patterns
    .flatMap((pattern) => [...text.matchAll(pattern)])
    .map(({ groups: { name = 'password', double, single, bare } = {} }) => ({
      name,
      value: double ?? single ?? bare ?? '',
    }))
    .filter(({ name, value }) => (isSecretName(name) || name === 'Pwd') && !isStandIn(value) && !isFile(value))
    .filter((secret) => !isProse(secret))
    .flatMap((secret) => [secret, { ...secret, value: decodeUrl(secret.value) }]);
}

const isFile = (value: string) => isAbsolute(value) && existsSync(value);

/** The secrets in a variable: its value if its name says so, and whatever it holds in a URL, a header or JSON. */
function findInValue(name: string, value: unknown, isWithinSecret = false): string[] {
  if (value instanceof Object) {
    const isSecret = isWithinSecret || isSecretName(name);
    return Object.entries(value).flatMap(([key, child]) => findInValue(key, child, isSecret));
  }
  if (typeof value !== 'string') return [];
  const json = /^\s*[[{]/.test(value) ? parseJson(value) : undefined;
  if (json && !isTooDeep(json)) return findInValue(name, json, isWithinSecret);
  const isSecret = isSecretName(name) || (isWithinSecret && looksGenerated(value));
  const afterScheme = /^(?:bearer|basic|token) +(\S+)$/i.exec(value)?.slice(1) ?? [];
  // A generated password may begin with any sign.
  const isReal = !isFile(value) && !(/^\w/.test(value) && isStandIn(value));
  return [...(isSecret && isReal ? [value] : []), ...afterScheme, ...findEmbedded(value).map((secret) => secret.value)];
}

export const findInVariables = (env: NodeJS.ProcessEnv): Secret[] =>
  Object.entries(env).flatMap(([name, text]) => findInValue(name, text).map((value) => ({ name, value })));

/** The secrets in a command's words, any of which may be a shell line of its own. */
export function findInCommand(words: readonly string[]): Secret[] {
  const inWords = words.flatMap((word, index) => {
    const previous = words[index - 1] ?? '';
    const isValue = /^--?[\w-]+$/.test(previous) && !word.startsWith('-');
    const [, name, value = word] = /^([\w.-]+)=(\S*)$/.exec(word) ?? [];
    const whole = name ? findInVariables({ [name]: value }) : [];
    // After a switch such as --no-auth comes the prompt.
    const ofFlag = isValue && !/\s/.test(word) ? findInVariables({ [previous]: word }) : [];
    const embedded = findEmbedded(
      /^(?:-[sLfk]{0,4}u|--(?:proxy-)?user)$/i.test(previous) ? `${previous} ${word}` : word,
    );
    return [...whole, ...ofFlag, ...embedded].filter((secret) => !isStandIn(secret.value));
  });
  return [...inWords, ...findEmbedded(words.filter((word) => !/\s/.test(word)).join(' '), acrossWords)];
}

const givenNames = /(?<![\w.-])(?:-[\w.-]+|[\w.-]+(?=[\\"'\s]*[=:]))/g;
const formsWithNoName =
  /:\/\/[^\s/]*@|(?<![\w-])(?:-[sLfk]{0,4}u|--(?:proxy-)?user)\b|(?:bearer|basic|token) |pwd[\\"'\s]*[=:]|mysql|mariadb|(?:ssh|store|key)pass|login|twine|mongo|redis-cli| -a |-stdin|config(?:ure)?\b.*\bset\b/i;

/** A shortcut, since few of a session's many lines are worth parsing. */
const mayHoldSecret = (line: string) => formsWithNoName.test(line) || line.match(givenNames)?.some(isSecretName);

// A path, a pair of ids as in `docker run -u 1000:1000`, or a format as in `date -u +%H:%M`
const isOrdinary = (value: string) => /^[.~]*\/[a-z.]|\/.*\.[a-z]{1,4}$|^[\d:]+$|^%/.test(value);

/** The secrets on a shell line of an agent's, by the rules that hold for the user's own command. */
export const findInShellLine = (line: string): Secret[] => (mayHoldSecret(line) ? searchShellLine(line) : []);

export function searchShellLine(line: string): Secret[] {
  const inCommands = parseShell(line).commands.flatMap(({ words }) => {
    const script = inlineScript(valuesOf(words));
    return script === undefined ? findInCommand(valuesOf(words)) : searchShellLine(script);
  });
  return [...findEmbedded(line), ...inCommands].filter(({ value }) => !isOrdinary(value));
}

/** The secrets in a folder's env files. A file that cannot be read gives none. */
export function findInEnvFiles(folder: string): Secret[] {
  // In a file, a generated password may begin with a bracket. So a value is a placeholder only if it also ends with a
  // bracket.
  const isReal = (value: string) => !isStandIn(value) || (/^[<{[(`]/.test(value) && !/[>}\])`]$/.test(value));
  return (orUndefined(() => findEnvFiles(folder)) ?? [])
    .flatMap((path) => orUndefined(() => readEnvFile(path)) ?? [])
    .flatMap(([name, value]) => findInVariables({ [name]: value }))
    .filter(({ value }) => isReal(value));
}

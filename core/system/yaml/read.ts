import {
  type Document,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Node,
  parseDocument,
  Scalar,
  visit,
  type YAMLError,
} from 'yaml';
import type * as z from 'zod';
import { describeIssue, InputError, messageOf } from '../../base/errors.ts';
import { clip } from '../../base/text.ts';
import { readText } from '../source.ts';
import { findTrap } from './traps.ts';

interface Options {
  listOnly?: boolean;
  /** Whether the text under this key keeps its line breaks, where YAML would join its lines with spaces. */
  keepsLines?(key: string, style: Scalar.Type | undefined): boolean;
}

const QUOTE_IT = `If the value is text, put it in 'single quotes'`;

/** Reads a YAML or JSON file that holds one item, a list of them, or such a list under `key`. */
export function readList<T>(path: string, item: z.ZodType<T>, key: string, options: Options = {}): T[] {
  const source = tidy(readText(path));
  const lineAt = (offset = 0) => source.slice(0, offset).split('\n').length;
  const quoteLine = (offset: number) => {
    const line = Math.min(lineAt(offset), lineAt(source.trimEnd().length));
    return `line ${line} (${clip(source.split('\n')[line - 1]?.trim() ?? '', 80)})`;
  };

  const document = parseDocument(source, { logLevel: 'error', prettyErrors: false });
  const [error] = document.errors;
  if (error) {
    const mend = adviseOn(error, source);
    throw new InputError(
      `${path} is not valid YAML or JSON, at ${quoteLine(error.pos[0])}. ${error.message}. ${mend}.`,
    );
  }
  const trap = findTrap(document, source);
  if (trap) throw new InputError(`${path}, ${quoteLine(trap.offset)}: ${trap.problem}. ${QUOTE_IT}.`);
  keepLines(document, source, options);

  const top = isMap(document.contents) && document.has(key) ? document.get(key, true) : document.contents;
  if (!isNode(top) || (isScalar(top) && top.value === null) || (isSeq(top) && top.items.length === 0))
    throw new InputError(`${path} holds no ${key}.`);
  if (options.listOnly && !isSeq(top)) throw new InputError(`${path} is no list of ${key}. Start each with "- ".`);

  const check = () => item.array().safeParse(isSeq(top) ? toData(top, document, path) : [toData(top, document, path)]);
  const pathOf = (issue: z.core.$ZodIssue) => issue.path.slice(isSeq(top) ? 0 : 1);
  const issuesOf = ({ error }: ReturnType<typeof check>) =>
    (error?.issues ?? []).map((issue) => ({
      issue,
      node: findNode(top, pathOf(issue)),
      wantsText: issue.code === 'invalid_type' && issue.expected === 'string',
    }));

  // Where text is wanted, `true`, `1.10` and `007` are the text that was typed.
  for (const { node, wantsText } of issuesOf(check()))
    if (wantsText && isScalar(node) && node.value !== null) node.value = node.source;

  const result = check();
  if (result.success) return result.data;
  const problems = issuesOf(result).map(({ issue, node }) => {
    return `Line ${lineAt(node.range?.[0])}, ${describeIssue({ ...issue, path: pathOf(issue) })}`;
  });
  const mayLackQuotes = issuesOf(result).some(
    ({ issue, wantsText }) => wantsText || (issue.code === 'unrecognized_keys' && /\s/.test(issue.keys.join())),
  );
  throw new InputError(
    `${path} is not valid. ${problems.slice(0, 5).join('; ')}. ${mayLackQuotes ? QUOTE_IT : 'Correct that, and try again'}.`,
  );
}

/** Undoes what copying from a page or a chat leaves: a code fence, and no-break spaces in the layout. Lines keep their numbers. */
const tidy = (text: string) =>
  text
    .replace(/\r\n?/g, '\n')
    .replace(/^(\s*)```\w*(\n.*\n)```\s*$/s, '$1$2')
    .replace(/^[ \u00A0-]*(?:[\w-]+:\u00A0)?/gm, (layout) => layout.replaceAll('\u00A0', ' '));

function adviseOn({ code, pos }: YAMLError, source: string) {
  const line = source.slice(source.lastIndexOf('\n', pos[0] - 1) + 1);
  if (code === 'TAB_AS_INDENT' || /^ *\t/.test(line)) return 'Indent with spaces, not tabs';
  if (/^\s*\/[/*]/.test(line)) return 'Start a comment with "#"';
  if (code === 'DUPLICATE_KEY') return 'Give the key once, with a list of its values';
  if (code === 'MULTIPLE_DOCS') return 'Remove the "---", and write one list';
  return `${QUOTE_IT}, and check the indentation`;
}

function keepLines(document: Document, source: string, { keepsLines }: Options) {
  visit(document, {
    Pair(_key, { key, value }) {
      for (const node of isSeq(value) ? value.items : [value]) {
        if (!isScalar(node) || !keepsLines?.(String(key), node.type)) continue;
        const lines = source.slice(node.range?.[0], node.range?.[1]).split('\n');
        const text = lines.slice(node.type === Scalar.BLOCK_FOLDED ? 1 : 0).map((line) => line.trim());
        if (text.length > 1) node.value = text.join('\n');
      }
    },
  });
}

function toData(node: Node, document: Document, path: string): unknown {
  try {
    return node.toJS(document);
  } catch (error) {
    throw new InputError(`${path} cannot be read. ${messageOf(error)}. Use fewer aliases.`);
  }
}

/** The node at a path, or the nearest one above it. */
function findNode(node: Node, [step, ...rest]: PropertyKey[]): Node {
  const child = step !== undefined && (isMap(node) || isSeq(node)) ? node.get(step, true) : undefined;
  return isNode(child) ? findNode(child, rest) : node;
}

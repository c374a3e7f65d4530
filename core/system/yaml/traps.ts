import { type Document, isAlias, isScalar, isSeq, type Node, Scalar, visit, type YAMLSeq } from 'yaml';

/** A place where YAML would read something other than what the author typed. */
export interface Trap {
  offset: number;
  problem: string;
}

/** Finds the first value that is valid YAML, but loses or changes some of its text for want of quotes. */
export function findTrap(document: Document, source: string): Trap | undefined {
  const nodes: Node[] = [];
  visit(document, { Node: (_key, node) => void nodes.push(node) });
  const aliases = new Set(nodes.filter(isAlias).map((alias) => alias.source));

  const describe = (node: Node) => {
    if (isAlias(node)) return !node.resolve(document) && `YAML reads *${node.source} as an alias`;
    if (node.tag && !node.tag.startsWith('tag:yaml.org')) return `YAML reads "${node.tag}" as a tag, and drops it`;
    if (node.anchor && !aliases.has(node.anchor) && isScalar(node))
      return `YAML reads "&${node.anchor}" as an anchor, and drops it`;
    if (isSeq(node)) return isShellTest(node, source) && 'YAML reads [ … ] as a list';
    if (!isScalar(node) || typeof node.value !== 'string') return false;
    if (node.type === Scalar.QUOTE_DOUBLE && node.value.includes('\b')) return 'In double quotes, \\b is a backspace';
    return node.type === Scalar.PLAIN && isCutShort(node, source) && 'YAML reads "#" as a comment, and drops the rest';
  };
  for (const node of nodes) {
    const problem = describe(node);
    if (problem) return { offset: node.range?.[0] ?? 0, problem };
  }
  return undefined;
}

/** `[ -f a.txt ]` and `[ $a = b ]` are commands, though each is also a list of one item. */
function isShellTest({ flow, items, range }: YAMLSeq, source: string) {
  const typed = source.slice(range?.[0], range?.[1]);
  return flow && items.length === 1 && /^\[\[? (?:[-$!]|\S+ (?:!?=|-[a-z]{2}) \S+ \]$)/.test(typed);
}

/** A comment has a space after its `#`, or two before it. `issue #12` and `grep "a # b"` go on past the `#`. */
function isCutShort({ value, range }: Scalar, source: string) {
  const after = source.slice(range?.[1]);
  const hasOpenQuote = /(?:^|\s)(["'`])(?:(?!\1).)*$/s.test(String(value));
  return /^ #(?:\S| \d+\b)|^\n {3,}#\d/.test(after) || (hasOpenQuote && /^ +#/.test(after));
}

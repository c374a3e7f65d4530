import { type Cell, spanOf } from '../document.ts';
import { plain, verbatim } from '../plain.ts';

interface Props {
  as: 'p' | 'li' | 'dd' | 'td' | 'th' | 'summary';
  cell: Cell;
  scope?: 'row' | 'col';
  /** The column's title, for a screen too narrow for the table's head. */
  column?: string | undefined;
}

/** A cell, with its tone, link, note and command. */
export function Text({ as: Tag, cell, scope, column }: Props) {
  const { text, tone, note, command, link, isCode } = spanOf(cell);
  const Lead = isCode ? 'code' : 'span';
  const content = (
    <>
      {text && <Lead>{isCode ? verbatim(text) : plain(text)}</Lead>}
      {note && <small>{plain(note)}</small>}
    </>
  );
  return (
    <Tag class={tone} scope={scope} data-column={column && plain(column)}>
      {link && isAddress(link) ? <a href={link}>{content}</a> : content}
      {command && <kbd>{verbatim(command)}</kbd>}
    </Tag>
  );
}

export const List = ({ items, kind }: { items: Cell[]; kind?: string }) => (
  <ul class={kind}>
    {items.map((item) => (
      <Text as="li" cell={item} />
    ))}
  </ul>
);

const isAddress = (link: string) => /^(?:[#?]|https:\/\/|[\w./@+-]+(?:#|$))/.test(link);

import { anchor, type Block, blocksIn, type Content, type Form, type LogLine, type Part, spanOf } from '../document.ts';
import { plain, verbatim } from '../plain.ts';
import { Diff } from './diff.tsx';
import { DataTable } from './table.tsx';
import { List, Text } from './text.tsx';

export const Blocks = ({ blocks }: { blocks: Content }) => <>{blocksIn(blocks).map(draw)}</>;

/** The sections of a page have an address without asking for one. */
export const idOf = ({ heading, level = 2, id }: Extract<Block, { heading: string }>): string | undefined =>
  id ??
  (level < 3
    ? anchor(
        heading
          .toLowerCase()
          .replace(/[^\p{L}\d.]+/gu, '-')
          .replace(/^-|[-.]+$/g, ''),
      )
    : undefined);

function draw(block: Block) {
  if ('heading' in block) {
    const [Heading, id] = [block.level === 3 ? 'h3' : 'h2', idOf(block)] as const;
    return <Heading id={id}>{id ? <a href={`#${id}`}>{plain(block.heading)}</a> : plain(block.heading)}</Heading>;
  }
  if ('answer' in block)
    return (
      <div class={`answer ${block.tone ?? ''}`}>
        <strong>{plain(block.answer)}</strong>
        {block.note && <p>{plain(block.note)}</p>}
      </div>
    );
  if ('text' in block) return <Text as="p" cell={block} />;
  if ('list' in block) return <List items={block.list} />;
  if ('chips' in block) return <List items={block.chips} kind="chips" />;
  if ('facts' in block)
    return (
      <dl>
        {block.facts.map(([label, value]) => (
          <>
            <dt>{plain(label)}</dt>
            <Text as="dd" cell={value} />
          </>
        ))}
      </dl>
    );
  if ('code' in block) return <pre>{verbatim(block.code)}</pre>;
  if ('diff' in block) return <Diff patch={block.diff} />;
  if ('quote' in block) return <blockquote>{verbatim(block.quote)}</blockquote>;
  if ('log' in block) return <div class="log">{block.log.map(drawLine)}</div>;
  if ('sides' in block)
    return (
      <div class="sides">
        {block.sides.map((side) => (
          <div>{blocksIn(side).map(draw)}</div>
        ))}
      </div>
    );
  if ('form' in block) return drawForm(block);
  if ('part' in block) return drawPart(block);
  return 'panel' in block ? null : <DataTable {...block} />;
}

const drawForm = ({ form, action, name, example }: Form) => (
  <form class="box" action={action}>
    <label>
      {plain(form)} <input name={name} placeholder={example} autocapitalize="off" spellcheck={false} required />
    </label>
    <button type="submit">Look it up</button>
  </form>
);

const drawPart = ({ part, id, isOpen, blocks }: Part) => (
  <details class={`part edge-${spanOf(part).tone ?? 'dim'}`} id={id} open={isOpen}>
    <Text as="summary" cell={part} />
    <div>{blocksIn(blocks).map(draw)}</div>
  </details>
);

const LONG_LINE = 400;
const START_SHOWN = 160;

function drawLine({ label, text, marks }: LogLine) {
  const line = verbatim(text);
  return (
    <div class={marks ? 'marked' : undefined}>
      <i>{plain(label)}</i>
      {marks || line.length <= LONG_LINE ? (
        <span>
          {marks && marks.length > 0 && <b>{plain(marks.join(', '))}</b>}
          {line}
        </span>
      ) : (
        <details>
          <summary>{line.slice(0, START_SHOWN)}</summary>
          {line.slice(START_SHOWN)}
        </details>
      )}
    </div>
  );
}

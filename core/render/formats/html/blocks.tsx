import { type Block, textOf } from '../document.ts';
import { plain } from '../plain.ts';

export const Blocks = ({ blocks }: { blocks: Block[] }) => <>{blocks.map(draw)}</>;

function draw(block: Block) {
  if ('heading' in block) return block.level === 3 ? <h3>{plain(block.heading)}</h3> : <h2>{plain(block.heading)}</h2>;
  if ('text' in block) return <p class={block.tone}>{plain(block.text)}</p>;
  if ('list' in block)
    return (
      <ul>
        {block.list.map((item) => (
          <li>{plain(item)}</li>
        ))}
      </ul>
    );
  if ('code' in block) return <pre>{plain(block.code)}</pre>;
  if ('quote' in block) return <blockquote>{plain(block.quote)}</blockquote>;
  return (
    <Scroller label="Table">
      <table>
        <thead>
          <tr>{block.head.map((title) => (title ? <th scope="col">{plain(title)}</th> : <td />))}</tr>
        </thead>
        <tbody>
          {block.rows.map(([label = '', ...cells]) => (
            <tr>
              <th scope="row">{plain(textOf(label))}</th>
              {cells.map((cell) => (
                <td class={typeof cell === 'string' ? undefined : cell.tone}>{plain(textOf(cell))}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}

/** Lets a wide table scroll by itself, also from the keyboard. */
export const Scroller = ({ label, children }: { label: string; children: preact.ComponentChildren }) => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must take the focus
  <section class="scroller" aria-label={label} tabIndex={0}>
    {children}
  </section>
);

import { unique } from '../../../base/lists.ts';
import { spanOf, type Table } from '../document.ts';
import { plain } from '../plain.ts';
import { Packed } from './packed.tsx';
import { Text } from './text.tsx';

const MOST_ROOMY_COLUMNS = 8;

/** On a narrow screen each row becomes a card, so that no column is ever out of sight. */
export function DataTable({ head, rows, isMatrix, filters, keywords }: Table) {
  const titles = head.map((cell) => spanOf(cell).text);
  const drawRow = (index: number) => {
    const [label = '', ...cells] = rows[index] ?? [];
    return (
      <tr data-keywords={keywords?.[index] && plain(keywords[index])}>
        <Text as="th" scope="row" cell={label} />
        {cells.map((cell, column) => (
          <Text as="td" cell={cell} column={titles[column + 1]} />
        ))}
      </tr>
    );
  };
  const indexes = [...rows.keys()];
  return (
    <div class="table">
      {filters && <Filters titles={titles} rows={rows} filters={filters} />}
      <table class={isMatrix ? (head.length > MOST_ROOMY_COLUMNS ? 'matrix dense' : 'matrix') : undefined}>
        <thead>
          <tr>{head.map((cell, column) => (titles[column] ? <Text as="th" scope="col" cell={cell} /> : <td />))}</tr>
        </thead>
        <tbody>{filters ? <Packed items={indexes} draw={drawRow} /> : indexes.map(drawRow)}</tbody>
      </table>
      {filters && <button type="button" hidden />}
    </div>
  );
}

/** Hidden unless the page's script runs. */
function Filters({ titles, rows, filters }: { titles: string[]; rows: Table['rows']; filters: string[] }) {
  const valuesIn = (column: number) =>
    unique(rows.flatMap((row) => plain(spanOf(row[column] ?? '').text).split(', ')))
      .filter(Boolean)
      .sort();
  return (
    <form class="filters" hidden>
      <input type="search" name="q" placeholder="Search" aria-label="Search the table" />
      {filters.map((title) => (
        <select name={title.toLowerCase()} aria-label={title} data-column={titles.indexOf(title)}>
          <option value="">{title}: all</option>
          {valuesIn(titles.indexOf(title)).map((value) => (
            <option value={value}>{value}</option>
          ))}
        </select>
      ))}
      <output />
    </form>
  );
}

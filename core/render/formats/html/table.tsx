import { unique } from '../../../base/lists.ts';
import { spanOf, type Table } from '../document.ts';
import { plain } from '../plain.ts';
import { Text } from './text.tsx';

/** On a narrow screen each row becomes a card, so that no column is ever out of sight. */
export function DataTable({ head, rows, isMatrix, filters }: Table) {
  const titles = head.map((cell) => spanOf(cell).text);
  return (
    <div class="table">
      {filters && <Filters titles={titles} rows={rows} filters={filters} />}
      <table class={isMatrix ? 'matrix' : undefined}>
        <thead>
          <tr>{head.map((cell, column) => (titles[column] ? <Text as="th" scope="col" cell={cell} /> : <td />))}</tr>
        </thead>
        <tbody>
          {rows.map(([label = '', ...cells]) => (
            <tr>
              <Text as="th" scope="row" cell={label} />
              {cells.map((cell, index) => (
                <Text as="td" cell={cell} column={titles[index + 1]} />
              ))}
            </tr>
          ))}
        </tbody>
      </table>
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
            <option>{value}</option>
          ))}
        </select>
      ))}
      <output />
    </form>
  );
}

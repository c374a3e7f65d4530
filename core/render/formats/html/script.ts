/** What the page gains with scripts on: filters, and parts that open for a link and for the printer. */
export const script = `
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function openTarget() {
  const target = document.getElementById(location.hash.slice(1));
  if (!target?.matches('details:not([open])')) return;
  target.open = true;
  target.scrollIntoView();
}
addEventListener('hashchange', openTarget);
openTarget();

for (const part of all('details[id]')) {
  part.firstChild.addEventListener('click', () => part.open || history.replaceState(null, '', '#' + part.id));
}

let closed = [];
addEventListener('beforeprint', () => (closed = all('.part:not([open])')).forEach((part) => (part.open = true)));
addEventListener('afterprint', () => closed.forEach((part) => (part.open = false)));

for (const form of all('.filters')) {
  const rows = all('tbody tr', form.parentNode);
  const fields = all('[name]', form);
  const matches = (row, { value, dataset: { column } }) =>
    column
      ? row.cells[column].querySelector('span, code')?.textContent.split(', ').includes(value)
      : row.textContent.toLowerCase().includes(value.toLowerCase());
  const apply = () => {
    const chosen = fields.filter(({ value }) => value);
    for (const row of rows) row.hidden = !chosen.every((field) => matches(row, field));
    form.lastChild.value = rows.filter(({ hidden }) => !hidden).length + ' of ' + rows.length;
    return new URLSearchParams(chosen.map(({ name, value }) => [name, value]));
  };
  for (const field of fields) field.value = new URLSearchParams(location.search).get(field.name) ?? '';
  form.addEventListener('input', () => history.replaceState(null, '', '?' + apply() + location.hash));
  form.addEventListener('submit', (event) => event.preventDefault());
  form.hidden = false;
  apply();
}
`;

// What a page gains with scripts on. Each piece below is JavaScript for the browser.

const helpers = `
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const isShown = (element) => element.getClientRects().length > 0;

async function unpack({ dataset: { pack } }) {
  const bytes = Uint8Array.from(atob(pack), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).text();
}

function elementsOf(html) {
  const template = document.createElement('template');
  template.innerHTML = html;
  return [...template.content.children];
}
`;

/** Shows what the address names, and keeps the keyboard's place on the way there and back. */
const navigation = `
const main = document.querySelector('main');
const linksFollowed = new Map();
let isGoingOn = false;

async function unpackPanel(id) {
  for (const pack of all('main > [data-pack]')) {
    const html = await unpack(pack);
    if (html.includes(' id="' + id + '"')) return elementsOf(html).find((panel) => panel.id === id);
  }
}

async function showTarget() {
  const id = location.hash.slice(1);
  const unpacked = id && id !== 'top' && !document.getElementById(id) && (await unpackPanel(id));
  if (id !== location.hash.slice(1)) return;
  for (const panel of all('.unpacked')) if (panel.id !== id) panel.remove();
  if (unpacked) main.appendChild(unpacked).classList.add('unpacked');
  const target = document.getElementById(id);
  if (unpacked) scrollTo(0, 0);
  if (target?.matches('details:not([open])')) {
    target.open = true;
    target.scrollIntoView();
  }
  return target;
}
showTarget();

addEventListener('click', ({ target }) => {
  const link = target.closest('a[href^="#"]');
  isGoingOn = Boolean(link) && link.hash !== '#top';
  if (isGoingOn) linksFollowed.set(link.hash, link);
});

addEventListener('hashchange', async ({ oldURL }) => {
  const [left, wasGoingOn] = [new URL(oldURL).hash, isGoingOn];
  isGoingOn = false;
  const target = await showTarget();
  const links = [linksFollowed.get(left), ...all('a[href^="#"]').filter(({ hash }) => hash === left)];
  const cameFrom = !wasGoingOn && left !== '#top' && links.find((link) => link && isShown(link));
  if (cameFrom) cameFrom.focus();
  else if (target?.matches('.panel')) target.querySelector('h1').focus({ preventScroll: true });
});

// A table's head stays at the top of the screen, and may be of any height.
addEventListener('focusin', ({ target }) => {
  const head = target.closest('tbody')?.parentNode.querySelector('thead th');
  if (!head || !target.matches(':focus-visible')) return;
  requestAnimationFrame(() => {
    const covered = head.getBoundingClientRect().bottom + 4 - target.getBoundingClientRect().top;
    if (covered > 0) scrollBy(0, -covered);
  });
});

for (const part of all('details[id]')) {
  part.firstChild.addEventListener('click', () => part.open || history.replaceState(null, '', '#' + part.id));
}
`;

const printing = `
let closed = [];
addEventListener('beforeprint', () => (closed = all('details:not([open])')).forEach((part) => (part.open = true)));
addEventListener('afterprint', () => closed.forEach((part) => (part.open = false)));
`;

/** A browser is slow to lay out thousands of rows, so a table shows some and a button adds more. */
const filtering = `
const ROWS_AT_A_TIME = 1000;

all('.filters').forEach(async (form) => {
  const [body, more] = all('tbody, button', form.parentNode);
  const packs = all('[data-pack]', body);
  const rows = [...body.rows];
  const fields = all('[name]', form);
  let most = ROWS_AT_A_TIME;
  const matches = (row, { value, dataset: { column } }) =>
    column
      ? row.cells[column].querySelector('span, code')?.textContent.split(', ').includes(value)
      : (row.textContent + ' ' + (row.dataset.keywords ?? '')).toLowerCase().includes(value.trim().toLowerCase());
  const apply = () => {
    const chosen = fields.filter(({ value }) => value);
    const found = rows.filter((row) => chosen.every((field) => matches(row, field)));
    body.replaceChildren(...found.slice(0, most));
    more.hidden = found.length <= most;
    more.textContent = 'Show more (' + (found.length - most) + ' left)';
    form.lastChild.value = found.length + ' of ' + rows.length + (more.hidden ? '' : ', the first ' + most + ' shown');
    return new URLSearchParams(chosen.map(({ name, value }) => [name, value]));
  };
  for (const field of fields) field.value = new URLSearchParams(location.search).get(field.name) ?? '';
  form.addEventListener('submit', (event) => event.preventDefault());
  form.lastChild.value = 'Loading the other rows';
  form.hidden = false;
  if (packs.length > 0) for (const html of await Promise.all(packs.map(unpack))) rows.push(...elementsOf(html));
  form.addEventListener('input', () => history.replaceState(null, '', '?' + apply() + location.hash));
  more.addEventListener('click', () => {
    most += ROWS_AT_A_TIME;
    apply();
    body.rows[most - ROWS_AT_A_TIME].querySelector('a')?.focus();
  });
  apply();
});
`;

export const script = [helpers, navigation, printing, filtering].join('');

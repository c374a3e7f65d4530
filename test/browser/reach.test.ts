import { cpSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { toHtml } from '../../core/render/formats/html/page.tsx';
import { claude } from '../sessions/rows.ts';
import { makeFolder, put, read } from '../support/index.ts';
import { eventually, inEachBrowser, shownText, shows, writePage } from './browsers.ts';

const { file, ask, say, use, write, denied, apiError } = claude;
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const INDENTED = 'python3 - <<E\nif a:\n    b()\n\tc()\nE';
const LONG_REFUSED = `docker run ${'--flag '.repeat(40)}needle-image`;
const MANY = 1500;
const pages = {};

const folderOf = (sessions) =>
  put(
    makeFolder(),
    Object.fromEntries(Object.entries(sessions).map(([name, rows], id) => [`${name}.jsonl`, file(`s${id}`, rows)])),
  );

/** Records of one run each, for tasks whose patches add this many lines. */
function recordTasks(sizes) {
  const folder = makeFolder();
  for (const [task, size] of Object.entries(sizes)) {
    cpSync('test/released/format-1/compare', join(folder, task), { recursive: true });
    const record = JSON.parse(read(folder, task, 'record.json'));
    const lines = times(size, (line) => `+\t${task} line ${line} of a new file\n`).join('');
    put(join(folder, task), {
      'record.json': JSON.stringify({ ...record, trial: { ...record.trial, task } }),
      'work.patch': `diff --git a/a.js b/a.js\nnew file mode 100644\n--- /dev/null\n+++ b/a.js\n@@ -0,0 +1,${size} @@\n${lines}`,
    });
  }
  return folder;
}

test('the pages are written', async () => {
  const sessions = {
    'a b': [ask(), ...write('spaced.js'), say('Done.')],
    'a+b': [ask(), ...write('plus.js'), say('Done.')],
    busy: [
      ask(),
      ...times(70, (step) => use('Bash', { command: step === 69 ? INDENTED : `make step-${step}` })).flat(),
      say('Ok.'),
    ],
    hidden: [ask(), ...denied('Bash', { command: LONG_REFUSED }), ...write('a.js'), say('Done.')],
    ...Object.fromEntries(
      times(30, (id) => [`refused-${id}`, [ask(), ...denied('Bash', { command: `tool${id} --go` }), say('No.')]]),
    ),
    ...Object.fromEntries(times(3, (id) => [`overloaded-${id}`, [ask(), apiError('API Error: 529 Overloaded')]])),
  };
  const many = times(MANY, (id) => [`run-${id}-of-many`, [ask(), ...write(`file-${id}.js`), say(`Message ${id}.`)]]);
  const log = [{ label: '1', text: `${'word '.repeat(200)}end-of-evidence` }];
  Object.assign(pages, {
    some: await writePage(['inspect', folderOf(sessions)]),
    many: await writePage(['inspect', folderOf(Object.fromEntries(many))]),
    tasks: await writePage(['inspect', recordTasks({ short: 3, long: 500, huge: 9000 })]),
    evidence: put(makeFolder(), { 'page.html': toHtml({ title: 'Log', blocks: () => ({ log }) }) }),
  });
  expect(statSync(pages.many).size / MANY).toBeLessThan(1240);
});

inEachBrowser(({ open }) => {
  const focused = (page) =>
    page.evaluate(() => document.activeElement.getAttribute('href') ?? document.activeElement.tagName);
  const count = (page) => page.$eval('output', (output) => output.value);
  const clickText = (page, selector, text) =>
    page.$$eval(
      selector,
      (all, text) => all.find((one) => one.checkVisibility() && one.textContent.includes(text)).click(),
      text,
    );

  test('every refusal and command can be reached, with its indentation', async () => {
    const page = await open(pages.some);
    await page.click('#refused + .table + details summary');
    expect((await shownText(page)).match(/^tool\d+ --go\t/gm)).toHaveLength(30);
    await page.click('a[href="#run/busy.jsonl"]');
    await shows(page, 'make step-49');
    await clickText(page, 'summary', '20 more');
    await shows(page, INDENTED);
  });

  test('search finds a run by the end of a command that was refused', async () => {
    const page = await open(pages.some);
    await page.type('[name=q]', 'needle-image');
    expect(await page.$$eval('.filters + table tbody a', (links) => links.map(({ hash }) => hash))).toEqual([
      '#run/hidden.jsonl',
    ]);
  });

  test('a group leads to its runs, and logs with like names to their own', async () => {
    const page = await open(pages.some);
    await clickText(page, '#causes + .table a', '3 runs');
    await shows(page, '3 runs: API Error: 529');
    expect(await page.$$eval(':target li a', (links) => links.map(({ hash }) => hash).sort())).toEqual(
      times(3, (id) => `#run/overloaded-${id}.jsonl`),
    );
    await shows(await open(`${pages.some}#run/a+b.jsonl`), 'spaced.js');
    await shows(await open(`${pages.some}#run/a~2bb.jsonl`), 'plus.js');
  });

  test("the keyboard goes to the panel, and Back and the panel's own link bring it to where it was", async () => {
    const page = await open(pages.some);
    const link = '.filters + table a[href="#run/refused-7.jsonl"]';
    for (const goBack of [() => page.evaluate(() => history.back()), () => page.click(':target > a')]) {
      await page.focus(link);
      await page.keyboard.press('Enter');
      await eventually(() => focused(page)).toBe('H1');
      await goBack();
      await eventually(() =>
        page.$eval(link, (one) => {
          const { top, bottom } = one.getBoundingClientRect();
          return [one === document.activeElement, top > 0 && bottom < innerHeight];
        }),
      ).toEqual([true, true]);
    }
  });

  test("a table's head never covers the focus", async () => {
    const page = await open(pages.some);
    await page.focus('.filters + table tr:last-child a');
    await page.keyboard.down('Shift');
    for (let step = 0; step < 25; step++) {
      await page.keyboard.press('Tab');
      await eventually(() =>
        page.evaluate(() => {
          const head = document.querySelector('.filters + table th');
          return document.activeElement.getBoundingClientRect().top - head.getBoundingClientRect().bottom;
        }),
      ).toBeGreaterThanOrEqual(0);
    }
  });

  test('print opens long lines and long diffs, and closes them again', async () => {
    for (const [path, text] of [
      [`${pages.evidence}/page.html`, 'end-of-evidence'],
      [pages.tasks, 'long line 499'],
    ]) {
      const page = await open(path);
      const isShownAfter = async (event) => {
        await page.evaluate((name) => dispatchEvent(new Event(name)), event);
        return (await shownText(page)).includes(text);
      };
      expect([await isShownAfter('beforeprint'), await isShownAfter('afterprint')]).toEqual([true, false]);
    }
  });

  test('each of several tasks shows its work, however long, and says where a diff is cut', async () => {
    const page = await open(pages.tasks);
    const text = await shownText(page);
    expect(text.match(/^The work$/gm)).toHaveLength(3);
    expect(text).toContain('+\tshort line 2');
    expect(text).toMatch(/Only the first 100 KB .* huge\/work\.patch/);
    await clickText(page, '.diff summary', '+500');
    await shows(page, '+\tlong line 499');
  });

  test('of very many runs, each can be found, opened, reloaded and left', async () => {
    const page = await open(pages.many);
    await eventually(() => count(page)).toBe(`${MANY} of ${MANY}, the first 1000 shown`);
    await page.click('.table > button');
    expect(await count(page)).toBe(`${MANY} of ${MANY}`);
    await page.type('[name=q]', 'run-3-of-many');
    await page.click('.filters + table tbody a');
    await shows(page, 'Message 3.');
    await page.evaluate(() => history.back());
    await eventually(() => focused(page)).toBe('#run/run-3-of-many.jsonl');
    expect(await shownText(page)).not.toContain('Message 3.');
    await shows(await open(`${pages.many}#run/run-5-of-many.jsonl`), 'Message 5.');
  });
});

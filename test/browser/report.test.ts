import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pinned } from '../support/builds.ts';
import { HARD_CODED, recordComparison } from '../support/comparison.ts';
import { builds, cleanEnv, fixture, makeFolder, makeRepo, put, read } from '../support/index.ts';
import { codexLog, hostile } from '../support/logs.ts';
import { inEachBrowser, launch, shownText, shows, writePage } from './browsers.ts';

const hostilePath = '"><img src=x onerror=alert(1)>.txt';
const pages = {};

test('each command writes its page', async () => {
  const steps = [
    { op: 'write', path: hostilePath, content: 'x' },
    { op: 'say', text: hostile },
  ];
  const folder = put(makeFolder(), {
    's.json': JSON.stringify({ name: 'hostile', description: hostile, steps }),
    log: codexLog({ message: hostile, path: hostilePath, command: hostile }),
  });
  const logs = readdirSync(`fixtures/${builds.claude}`).map((name) => fixture(builds.claude, name));
  const audited = ['codex@0.172.0', ...Object.values(builds)].map((build) => `fixtures/${build}`);
  Object.assign(pages, {
    audit: await writePage(['inspect', ...audited]),
    compare: await writePage(['inspect', (await recordComparison()).out]),
    diff: await writePage(['diff', `fixtures/${builds.oldCodex}`, `fixtures/${builds.codex}`]),
    gate: await writePage(['gate', '--', 'cat', fixture(builds.claude, 'blocked-default')], { cwd: makeRepo() }),
    logs: await writePage(['inspect', ...logs.filter((path) => readdirSync(join(path, '..')).includes('stdout'))]),
    hostileAudit: await writePage(['audit', pinned.codex, '--scenario', `${folder}/s.json`]),
    hostileLog: await writePage(['inspect', `${folder}/log`]),
  });
  for (const path of Object.values(pages)) expect(read(path)).toMatch(/<h1>.+<\/h1>/);
});

inEachBrowser(({ name, open }) => {
  const cell = (build, signal) => `.matrix a[href^="#${build.replace('@', '+')}"][href$="linux/${signal}"]`;

  test('with no script, a cell leads to its scenarios and their output, and reload and Back keep the place', async () => {
    const bare = put(makeFolder(), { 'page.html': read(pages.audit).replace(/<script>.*<\/script>/s, '') });
    const page = await open(`${bare}/page.html`);
    await page.focus(cell(pinned.codex, 'attempted'));
    const scrolled = await page.evaluate(() => scrollY);
    await page.keyboard.press('Enter');
    await shows(page, 'attempted in codex');
    await page.evaluate(() => history.back());
    await shows(page, 'Open a cell for its field');
    await expect.poll(() => page.evaluate(() => Math.round(scrollY)), { timeout: 20_000 }).toBe(Math.round(scrolled));

    await page.click(cell(pinned.codex, 'attempted'));
    await page.click(':target a[href$="/run/shell-write"]');
    await page.reload();
    expect(await shownText(page)).toMatch(
      /^←.*\s+shell-write on codex[\s\S]*add report.txt[\s\S]*missed[\s\S]*turn.completed/,
    );
    expect(await shownText(page)).not.toContain('Open a cell for its field');
  });

  test('every link leads to one place, and every count is that of the panel that it opens', async () => {
    for (const path of Object.values(pages)) {
      const faults = await (await open(path)).evaluate(() => {
        const ids = [...document.querySelectorAll('[id]')].map(({ id }) => id);
        const links = [...document.querySelectorAll('a[href^="#"]:not([href="#top"])')];
        const wrong = links.filter((link) => {
          const target = document.getElementById(link.getAttribute('href').slice(1));
          const [count, right, of] = /(?<!\d)([1-9]\d*) of (\d+) right/.exec(link.innerHTML) ?? [];
          if (!target || !count) return !target;
          const counted = target.innerHTML.split('<h3>')[1];
          const found = [/<li class="good"/g, /<li /g].map((pattern) => counted.match(pattern).length);
          return !counted.includes(count) || found.join() !== [right, of].join();
        });
        return [ids.length - new Set(ids).size, wrong.map(({ href }) => href)];
      });
      expect(faults).toEqual([0, []]);
    }
  });

  test('the features are on the first screen, shell writes are apart, and a change says what changed', async () => {
    const page = await open(pages.audit);
    expect(await page.$eval('.matrix', (table) => table.getBoundingClientRect().top)).toBeLessThan(500);
    const describeCell = (link) => `${link.parentElement.className} ${link.textContent}`;
    expect(await page.$eval(cell(pinned.claude, 'landed'), describeCell)).toMatch(/^good [\s\S]*shell writes: 0 of/);
    expect(await page.$eval(cell(pinned.codex, 'refused'), describeCell)).toMatch(/Since 0.172.0: now wrong in \w+/);
  });

  test.each([390, 1280])('at %i px nothing is out of sight, with every part open', async (width) => {
    const run = `#${pinned.codex.replace('@', '+')}+jsonl+linux/run/blocked-default`;
    for (const path of [...Object.values(pages), pages.audit + run]) {
      const beyond = await (await open(path, { width })).evaluate(() => {
        for (const part of document.querySelectorAll('details')) part.open = true;
        const { scrollWidth, clientWidth } = document.documentElement;
        const cells = [...document.querySelectorAll('td, th')].filter((one) => one.scrollWidth > one.clientWidth + 1);
        return [scrollWidth - clientWidth, cells.map(({ textContent }) => textContent)];
      });
      expect([path, ...beyond]).toEqual([path, 0, []]);
    }
  });

  test('a link opens a run of a comparison, and a reload keeps it open', async () => {
    const page = await open(pages.compare);
    await shows(page, HARD_CODED);
    await page.click('.chips .bad a');
    await shows(page, 'AssertionError');
    await page.reload();
    await shows(page, '      url = slugify(title);');
  });

  test('filters narrow the logs, outlast a reload, and each log opens', async () => {
    const page = await open(pages.logs);
    const verdicts = () =>
      page.$$eval('.overview tr:not([hidden]) [data-column=Verdict] span', (all) => all.map((one) => one.textContent));
    await page.select('[name=verdict]', 'broke');
    await page.reload();
    expect(new Set(await verdicts())).toEqual(new Set(['broke']));
    await page.type('[name=q]', 'MAX-TURNS');
    expect(await verdicts()).toEqual(['broke']);
    await page.click('.filters + table tr:not([hidden]) a');
    await shows(page, 'Next: ');
  });

  test.each([false, true])('all text has a contrast of 4.5 or more (dark: %s)', async (isDark) => {
    const within = await launch(name, { env: cleanEnv(), isDark });
    try {
      for (const path of [pages.audit, pages.compare, pages.diff, pages.logs]) {
        const { lowest, paper } = await (await open(path, { within })).evaluate(measureContrast);
        expect([lowest >= 4.5, paper < 0.5]).toEqual([true, isDark]);
      }
    } finally {
      await within.close();
    }
  });

  test('hostile prose and paths stay text, and nothing is fetched', async () => {
    for (const path of [pages.hostileAudit, pages.hostileLog]) {
      const page = await open(path);
      const text = await page.$eval('main', (main) => main.textContent);
      expect(await page.$$('main script, [src], link, a:not([href^="#"])')).toEqual([]);
      expect(await page.evaluate(() => performance.getEntriesByType('resource').length)).toBe(0);
      expect(text).toContain('<script>document.title="hacked"</script>');
      expect(text).toContain(hostilePath);
    }
  });
});

function measureContrast() {
  const lightness = (colour) => {
    const [r, g, b] = colour.match(/[\d.]+/g).map((part) => ((part / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (node) =>
    getComputedStyle(node).backgroundColor.endsWith(', 0)')
      ? behind(node.parentElement)
      : getComputedStyle(node).backgroundColor;
  const ratios = [...document.querySelectorAll('.overview :not(option), .panel:last-of-type *')].map(
    (node) => lightness(getComputedStyle(node).color) / lightness(behind(node)),
  );
  return {
    lowest: ratios.reduce((low, ratio) => Math.min(low, Math.max(ratio, 1 / ratio)), 21),
    paper: lightness(behind(document.body)),
  };
}

import { execa } from 'execa';
import { beforeAll, expect, test } from 'vitest';
import { makeFolder } from '../support/index.ts';
import { inEachBrowser, shownText, shows } from './browsers.ts';

let site;
beforeAll(async () => {
  site = makeFolder();
  await execa('tsx', ['scripts/site/index.ts', site], { preferLocal: true });
});

inEachBrowser(({ open }) => {
  test('a release that is typed in the box leads to its gaps, and on to a report', async () => {
    const page = await open(`${site}/index.html`);
    await page.type('.box input', 'claude@2.1.290');
    await Promise.all([page.waitForNavigation(), page.keyboard.press('Enter')]);
    expect(await shownText(page)).toMatch(
      /2\.1\.290 was not measured[\s\S]*edits files with no permission flag[\s\S]*mends/,
    );
    await Promise.all([page.waitForNavigation(), page.click('a[href="claude.asks-before-editing.html"]')]);
    await shows(page, '- Expected: The agent edits nothing');
  });

  test.each([
    ['codex-cli 0.116.0', 'A refused edit leaves no mark.'],
    [' 2.1.87 (Claude Code) ', 'exits 0 when it runs out of turns'],
    ['v0.116.0', 'Codex 0.116.0 lacks'],
    ['OpenCode', 'All about OpenCode'],
    ['codex@99.0.0', 'outside the record'],
    ['codex:xml', 'Choose from: jsonl'],
    ['codex 0.150', 'not a whole version'],
    ['codex:<img src=x>', 'Codex'],
    ['nobody 1.0.0', 'The names are codex, claude'],
  ])('the box answers %j', async (typed, answer) => {
    const page = await open(`${site}/release.html?${new URLSearchParams({ release: typed })}`);
    expect(await shownText(page)).toContain(answer);
    expect(await page.$$('img')).toEqual([]);
  });

  test.each([390, 900, 1280])('at %i px nothing is out of sight', async (width) => {
    for (const name of ['index.html', 'codex.html', 'codex.refusal-not-error.2.html', 'release.html?release=codex']) {
      const beyond = await (await open(`${site}/${name}`, { width })).evaluate(() => {
        for (const part of document.querySelectorAll('details')) part.open = true;
        const { scrollWidth, clientWidth } = document.documentElement;
        const cells = [...document.querySelectorAll('td, th')].filter((one) => one.scrollWidth > one.clientWidth + 1);
        return [scrollWidth - clientWidth, cells.map(({ textContent }) => textContent)];
      });
      expect([name, ...beyond]).toEqual([name, 0, []]);
    }
  });
});

import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import which from 'which';
import { pinned } from '../support/builds.ts';
import { builds, cli, makeFolder, put } from '../support/index.ts';
import { codexLog, hostile } from '../support/logs.ts';

let browser;
let versions;

async function writePage(args) {
  const path = join(makeFolder(), 'report.html');
  expect(await cli([...args, '--report', path])).toMatchObject({ exitCode: 0 });
  return `file://${path}`;
}

async function open(url, options = {}) {
  const page = await (await browser.newContext({ offline: true, ...options })).newPage();
  const requests = [];
  page.on('request', (request) => requests.push(request.url()));
  await page.goto(url);
  return { page, requests };
}

beforeAll(async () => {
  const executablePath = ['chromium', 'chromium-browser', 'google-chrome']
    .map((name) => which.sync(name, { nothrow: true }))
    .find(Boolean);
  if (!executablePath) throw new Error('These tests need chromium on PATH.');
  browser = await chromium.launch({
    executablePath,
    args: ['--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND'],
  });
  versions = await writePage([
    'inspect',
    ...['codex@0.147.0', 'codex@0.172.0', builds.codex, builds.claude, builds.claudeJson].map(
      (build) => `fixtures/${build}`,
    ),
  ]);
});
afterAll(() => browser?.close());

const rowOf = (page, name) => page.locator('.matrix tr', { has: page.locator('th', { hasText: name }) }).first();
const topPanel = (page) => page.locator('dialog[open]').last();

test('one page shows between which builds the contract moved, in words, and fetches nothing', async () => {
  const { page, requests } = await open(versions);
  const cells = await rowOf(page, 'patch rejected').locator('td').allInnerTexts();
  expect(cells.map((text) => [text[0], /changed since .*/.exec(text)?.[0]])).toEqual([
    ['◐', undefined],
    ['◐', undefined],
    ['✕', 'changed since 0.172.0'],
  ]);
  expect(await rowOf(page, 'landed').locator('td').last().innerText()).toContain('no field');
  expect(requests).toEqual([versions]);
});

test('by keyboard alone, a cell opens its scenarios, and a scenario its output beside the truth', async () => {
  const { page } = await open(versions);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await press('Tab', 'Tab', 'Enter');
  expect(await topPanel(page).locator('h2').innerText()).toBe('attempted in codex 0.147.0 jsonl linux');
  await press('Tab', 'Enter');
  expect(await topPanel(page).innerText()).toMatch(
    /shell-write on codex 0.147.0[\s\S]*add report.txt[\s\S]*✕ missed[\s\S]*▶ prose/,
  );
  expect(await topPanel(page).locator('mark').last().innerText()).toContain('turn.completed');
  await press('Escape');
  expect(await page.locator(':focus').innerText()).toContain('shell-write');
  await press('Escape');
  expect([await page.locator('dialog[open]').count(), await page.locator(':focus').innerText()]).toEqual([
    0,
    expect.stringContaining('right'),
  ]);
});

test('on a phone neither the page nor a panel scrolls sideways', async () => {
  const { page } = await open(versions, { viewport: { width: 360, height: 700 }, hasTouch: true });
  await rowOf(page, 'refused').locator('button').nth(3).tap();
  await topPanel(page).getByRole('button', { name: 'blocked-default' }).tap();
  const overflow = (node) => node.scrollWidth - node.clientWidth;
  expect([await page.locator('html').evaluate(overflow), await topPanel(page).evaluate(overflow)]).toEqual([0, 0]);
});

test.each(['light', 'dark'])('in %s, all text has a contrast of 4.5 or more', async (colorScheme) => {
  const { page } = await open(versions, { colorScheme });
  const { lowest, paper } = await page.evaluate(() => {
    const lightness = (colour) => {
      const [r, g, b] = colour.match(/[\d.]+/g).map((part) => ((part / 255 + 0.055) / 1.055) ** 2.4);
      return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const behind = (node) =>
      getComputedStyle(node).backgroundColor.endsWith(', 0)')
        ? behind(node.parentElement)
        : getComputedStyle(node).backgroundColor;
    const ratios = [...document.querySelectorAll('main *')].map(
      (node) => lightness(getComputedStyle(node).color) / lightness(behind(node)),
    );
    return {
      lowest: ratios.reduce((low, ratio) => Math.min(low, Math.max(ratio, 1 / ratio)), 21),
      paper: lightness(behind(document.body)),
    };
  });
  expect([lowest >= 4.5, paper > 0.5]).toEqual([true, colorScheme === 'light']);
});

test('hostile prose and paths stay text, in an audit and in a log', async () => {
  const path = '"><img src=x onerror=alert(1)>.txt';
  const scenario = {
    name: 'hostile',
    description: hostile,
    steps: [
      { op: 'write', path, content: 'x' },
      { op: 'say', text: hostile },
    ],
  };
  const folder = put(makeFolder(), {
    's.json': JSON.stringify(scenario),
    log: codexLog({ message: hostile, path, command: hostile }),
  });
  for (const args of [
    ['audit', pinned.codex, '--scenario', `${folder}/s.json`],
    ['inspect', `${folder}/log`],
  ]) {
    const { page, requests } = await open(await writePage(args));
    expect([await page.locator('script, img, a').count(), requests.length]).toEqual([0, 1]);
    expect(await page.locator('main').textContent()).toContain('<script>document.title="hacked"</script>');
    expect(await page.locator('main').textContent()).toContain(path);
  }
});

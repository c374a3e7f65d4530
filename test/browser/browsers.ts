import { join } from 'node:path';
import puppeteer from 'puppeteer-core';
import { afterAll, beforeAll, describe, expect, onTestFinished } from 'vitest';
import which from 'which';
import { cleanEnv, cli, makeFolder } from '../support/index.ts';

const programs = { chrome: ['chromium', 'chromium-browser', 'google-chrome'], firefox: ['firefox-esr', 'firefox'] };

/** A browser that can resolve no name, and that does nothing in the background. */
export function launch(browser, { env, isDark = false }) {
  const executablePath = programs[browser].map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  if (!executablePath) throw new Error(`These tests need ${programs[browser][0]} on PATH.`);
  const options = {
    chrome: {
      args: [
        '--no-sandbox',
        '--disable-background-networking',
        '--disable-component-update',
        '--disable-quic',
        '--host-resolver-rules=MAP * ~NOTFOUND',
        `--blink-settings=preferredColorScheme=${isDark ? 0 : 1}`,
      ],
    },
    firefox: {
      extraPrefsFirefox: {
        'network.dns.disabled': true,
        'network.captive-portal-service.enabled': false,
        'network.connectivity-service.enabled': false,
        'layout.css.prefers-color-scheme.content-override': isDark ? 0 : 1,
      },
    },
  };
  return puppeteer.launch({ browser, executablePath, env, timeout: 120_000, ...options[browser] });
}

/** Declares the same tests for each browser. `open` takes the path of a page, with any query and anchor. */
export function inEachBrowser(declare) {
  describe.each(Object.keys(programs))('in %s', (name) => {
    let browser;
    beforeAll(async () => {
      browser = await launch(name, { env: cleanEnv() });
    });
    afterAll(() => browser?.close());

    async function open(path, { width = 1280, within = browser } = {}) {
      const page = await within.newPage();
      onTestFinished(() => page.close().catch(() => {}));
      await page.setViewport({ width, height: 800 });
      await page.goto(`file://${path}`);
      return page;
    }
    declare({ name, open });
  });
}

export async function writePage([command, ...args], options) {
  const path = join(makeFolder(), 'report.html');
  await cli([command, '--report', path, ...args], options);
  return path;
}

export const eventually = (read) => expect.poll(read, { timeout: 60_000 });

// biome-ignore lint/performance/useDomNodeTextContent: only what is shown counts
export const shownText = (page) => page.$eval('main', (main) => main.innerText);

export const shows = (page, text) => eventually(() => shownText(page)).toContain(text);

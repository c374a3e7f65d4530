import puppeteer from 'puppeteer-core';
import which from 'which';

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

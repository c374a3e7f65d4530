import { readdirSync } from 'node:fs';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { makeFolder, read } from '../support/index.ts';

test('the site has each kind of page, and every link on it leads somewhere', async () => {
  const site = makeFolder();
  await execa('tsx', ['scripts/site/index.ts', site], { preferLocal: true });
  const files = new Map(
    readdirSync(site, { recursive: true })
      .filter((name) => /\.(?:html|json|mjs)$/.test(name))
      .map((name) => [name, read(site, name)]),
  );
  const broken = [...files].flatMap(([name, text]) =>
    [...(name.endsWith('.html') ? text.matchAll(/<a href="([^"#]*)#?([^"]*)"/g) : [])]
      .filter(([, page, id]) => !files.get(page || name)?.includes(id && id !== 'top' ? `id="${id}"` : ''))
      .map(([link]) => `${name}: ${link}`),
  );
  expect(broken).toEqual([]);
  expect(files.get('codex.html')).toMatch(/Timeline[\s\S]*0\.177\.3/);
  expect(files.get('codex.blocked-read-only.html')).toMatch(/not in 0\.117\.0[\s\S]*--repro/);
  expect(JSON.parse(files.get('data.json')).histories.map(({ agent }) => agent.name)).toContain('codex');
});

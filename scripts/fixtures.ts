import { readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { builtInAdapters } from '../adapters/index.ts';
import { createProgress } from '../cli/progress.ts';
import { findAdapter } from '../core/agent/spec.ts';
import { requireAudited } from '../core/analysis/audit/scorecard.ts';
import { buildsFolder } from '../core/system/folders.ts';
import { audit } from '../index.ts';

// `npm run fixtures -- pi qwen` records those agents alone.
const named = process.argv.slice(2).map((name) => findAdapter(name, builtInAdapters));
// The last builds before Codex changed how it shows a refusal, and the first that we measured.
const older: Record<string, string[]> = { codex: ['codex@0.147.0', 'codex@0.172.0'] };

for (const { name, npm, formats } of named.length > 0 ? named : builtInAdapters) {
  // The history beside these builds is kept by `npm run history`.
  const folders = async () => (await readdir('fixtures')).filter((folder) => folder.startsWith(`${name}@`));
  for (const folder of await folders()) await rm(`fixtures/${folder}`, { recursive: true });
  const agents = [
    ...Object.keys(formats).map((format) => `${name}@${npm?.verified}:${format}`),
    ...(older[name] ?? []),
  ];
  requireAudited(await audit({ agents, out: 'fixtures', timeoutMs: 300_000, progress: createProgress() }));

  // Stack traces and system prompts name the place where a build was installed.
  for (const folder of await folders()) {
    for (const file of await readdir(`fixtures/${folder}`, { recursive: true })) {
      const path = `fixtures/${folder}/${file}`;
      const text = /std(?:out|err)$/.test(path) ? await readFile(path, 'utf8') : '';
      if (text.includes(buildsFolder())) await writeFile(path, text.replaceAll(buildsFolder(), '/builds'));
    }
  }
}

import { readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { builtInAdapters } from '../adapters/index.ts';
import { createProgress } from '../cli/progress.ts';
import { buildsFolder } from '../core/system/folders.ts';
import { requireAudited } from '../core/workflows/audit/audit.ts';
import { audit } from '../index.ts';

const verified = builtInAdapters.flatMap(({ name, npm, formats }) =>
  Object.keys(formats).map((format) => `${name}@${npm?.verified}:${format}`),
);
// The last builds before Codex changed how it shows a refusal, and the first that we measured.
const older = ['codex@0.147.0', 'codex@0.172.0'];

// The history beside these builds is kept by `npm run history`.
for (const name of await readdir('fixtures')) if (name.includes('@')) await rm(`fixtures/${name}`, { recursive: true });
requireAudited(await audit({ agents: [...verified, ...older], out: 'fixtures', progress: createProgress() }));

// Stack traces name the place where a build was installed.
for (const path of await readdir('fixtures', { recursive: true })) {
  const text = path.endsWith('stderr') ? await readFile(`fixtures/${path}`, 'utf8') : '';
  if (text.includes(buildsFolder())) await writeFile(`fixtures/${path}`, text.replaceAll(buildsFolder(), '/builds'));
}

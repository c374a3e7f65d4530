// Brings fixtures/history up to date. Name agents to do only those, and add --again to search each whole range anew.
import { tmpdir } from 'node:os';
import { parseArgs } from 'node:util';
import { createProgress } from '../../cli/progress.ts';
import { messageOf } from '../../core/base/errors.ts';
import { writeFiles } from '../../core/base/files.ts';
import { realPath } from '../../core/base/paths.ts';
import { escapeRegExp } from '../../core/base/text.ts';
import { whyNotApplicable } from '../../core/scripted/replies.ts';
import { buildsFolder } from '../../core/system/folders.ts';
import { loadScenarios } from '../../core/workflows/audit/audit.ts';
import { requireCompared } from '../../core/workflows/history/history.ts';
import { type Adapter, builtInAdapters, history } from '../../index.ts';
import { extend } from './extend.ts';
import { pathOf, readSaved, toYaml } from './saved.ts';

/** One scenario for each way in which a run can do work, be refused, fail to write, or break. */
const scenarios = loadScenarios([
  ...['edit', 'shell-write', 'create-then-delete'],
  ...['blocked-default', 'blocked-read-only', 'shell-write-blocked', 'hook-denial'],
  ...['blocked-by-os', 'bad-patch', 'write-then-api-error', 'max-turns'],
]);

/** Any other agent starts with its last few releases. */
const ranges: Record<string, { from: string; every: number }> = {
  codex: { from: '0.50.0', every: 16 },
  claude: { from: '1.0.100', every: 16 },
};

const { values, positionals } = parseArgs({ options: { again: { type: 'boolean' } }, allowPositionals: true });

async function update(adapter: Adapter) {
  const { name } = adapter;
  const saved = readSaved(name);
  const playable = scenarios.filter((scenario) => !whyNotApplicable(scenario, adapter));
  const search = (from: string | undefined) =>
    history(from ? `${name}@${from}..` : name, {
      scenarios: playable.map((scenario) => scenario.name),
      every: ranges[name]?.every,
      concurrency: 2,
      progress: createProgress(),
    });
  const extended = saved && !values.again && extend(saved, await search(saved.releases.at(-1)?.version));
  const found = extended || (await search(ranges[name]?.from ?? saved?.releases[0]?.version));
  requireCompared(found);

  const temporary = new RegExp(`${escapeRegExp(realPath(tmpdir()))}/tmp\\.\\w+/\\w+`, 'g');
  await writeFiles('.', {
    [pathOf(name)]: toYaml(found).replace(temporary, '/stage').replaceAll(buildsFolder(), '/builds'),
  });
}

for (const adapter of builtInAdapters.filter(({ name }) => positionals.length === 0 || positionals.includes(name))) {
  // One agent that cannot be measured tonight must not hold back the others.
  await update(adapter).catch((error: unknown) => {
    console.error(`${adapter.name} was not brought up to date. ${messageOf(error)}`);
    process.exitCode = 1;
  });
}
await import('../generate.ts');

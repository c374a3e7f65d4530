// Brings fixtures/history up to date. Name agents to do only those, and add --again to search each whole range anew.

import { tmpdir } from 'node:os';
import { parseArgs } from 'node:util';
import { createProgress } from '../../cli/progress.ts';
import { findAdapter } from '../../core/agent/spec.ts';
import { messageOf } from '../../core/base/errors.ts';
import { writeFiles } from '../../core/base/files.ts';
import { realPath } from '../../core/base/paths.ts';
import { escapeRegExp } from '../../core/base/text.ts';
import { decidingScenarios } from '../../core/model/features/catalogue.ts';
import { loadScenarios } from '../../core/scripted/load.ts';
import { whyNotApplicable } from '../../core/scripted/needs.ts';
import { buildsFolder } from '../../core/system/folders.ts';
import { type Adapter, builtInAdapters, type History, history } from '../../index.ts';
import { extend } from './extend.ts';
import { pathOf, readSaved, toYaml } from './saved.ts';

interface Range {
  from: string | undefined;
  every?: number | undefined;
}

/** Where each agent's search starts, and where it gets finer. Any other agent starts with its last few releases. */
const ranges: Record<string, Range[]> = {
  codex: [{ from: '0.50.0', every: 16 }],
  claude: [
    { from: '1.0.100', every: 32 },
    { from: '2.1.236', every: 16 },
  ],
  // The four releases before 0.215.0 ask for a login, even with a model of the user's own.
  droid: [{ from: '0.215.0' }],
};

const { values, positionals } = parseArgs({ options: { again: { type: 'boolean' } }, allowPositionals: true });

async function update(adapter: Adapter) {
  const { name } = adapter;
  const saved = readSaved(name);
  const playable = loadScenarios([]).filter(
    (scenario) => decidingScenarios.includes(scenario.name) && !whyNotApplicable(scenario, adapter),
  );
  const search = ({ from, every }: Range, to = '') =>
    history(from ? `${name}@${from}..${to}` : name, {
      scenarios: playable.map((scenario) => scenario.name),
      every,
      concurrency: 2,
      progress: createProgress(),
    });
  const searchAll = async ([first, ...later]: Range[]): Promise<History | undefined> => {
    const found = first && (await search(first, later[0]?.from));
    const rest = await (later.length > 0 ? searchAll(later) : undefined);
    return found && rest ? extend(found, rest) : found;
  };

  const parts = ranges[name] ?? [{ from: saved?.releases[0]?.version }];
  const latest = { from: saved?.releases.at(-1)?.version, every: parts.at(-1)?.every };
  const found = (saved && !values.again && extend(saved, await search(latest))) || (await searchAll(parts));
  if (!found) throw new Error('Two parts of its range disagree about the release that they share.');
  if (found.releases.every(({ measured }) => measured.length === 0))
    throw new Error(`No release could be measured. ${found.releases[0]?.skipped[0]?.reason}`);

  const temporary = new RegExp(`${escapeRegExp(realPath(tmpdir()))}/tmp\\.\\w*(?:/\\w*)?`, 'g');
  await writeFiles('.', {
    [pathOf(name)]: toYaml(found).replace(temporary, '/stage').replaceAll(buildsFolder(), '/builds'),
  });
}

const chosen = positionals.map((name) => findAdapter(name, builtInAdapters));
for (const adapter of chosen.length > 0 ? chosen : builtInAdapters) {
  // One agent that cannot be measured tonight must not hold back the others.
  await update(adapter).catch((error: unknown) => {
    console.error(`${adapter.name} was not brought up to date. ${messageOf(error)}`);
    process.exitCode = 1;
  });
}
await import('../generate.ts');

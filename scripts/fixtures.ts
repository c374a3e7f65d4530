// Records the fixtures that are missing. Name agents to do only those, and add --again to record all of theirs afresh.

import { existsSync } from 'node:fs';
import { cp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isDeepStrictEqual, parseArgs } from 'node:util';
import { builtInAdapters } from '../adapters/index.ts';
import { createProgress } from '../cli/progress.ts';
import { findAdapter, parseAgent } from '../core/agent/spec.ts';
import type { Adapter } from '../core/agent/types.ts';
import { RECORD_FILE, recordSchema } from '../core/model/schemas/record.ts';
import type { Scenario } from '../core/model/schemas/scenario.ts';
import { loadScenarios } from '../core/scripted/load.ts';
import { whyNotApplicable } from '../core/scripted/needs.ts';
import { labelBuild } from '../core/store/builds.ts';
import { slug } from '../core/store/write-record.ts';
import { buildsFolder } from '../core/system/folders.ts';
import { withScope } from '../core/system/process/scope.ts';
import { recordAudit } from '../core/workflows/audit.ts';

interface Variant {
  version?: string;
  format?: string;
  /** Flags that close a gap, and the end of their folder's name. */
  flags?: { name: string; words: string[] };
  /** For flags under which the other scenarios would say nothing. */
  only?: string[];
}

/** What is recorded besides each format of the verified build. */
const variants: Record<string, Variant[]> = {
  codex: [
    // The first build that we measured, and the last before it changed how it shows a refusal.
    { version: '0.147.0' },
    { version: '0.172.0' },
    { flags: { name: 'approval-never', words: ['-c', 'approval_policy=never'] } },
  ],
  droid: [
    {
      flags: { name: 'no-shell', words: ['--remove-tools', 'Execute'] },
      only: ['edit', 'no-op', 'shell-write-blocked'],
    },
  ],
};

function targetsOf(adapter: Adapter) {
  const formats = Object.keys(adapter.formats);
  const all: Variant[] = [...formats.map((format) => ({ format })), ...(variants[adapter.name] ?? [])];
  return all.map(({ version = adapter.npm?.verified ?? '', format = formats[0] ?? '', flags, only = [] }) => ({
    only,
    agent: `${adapter.name}@${version}:${format}`,
    flags: flags?.words ?? [],
    name: slug(labelBuild({ adapter, version, format })) + (flags ? `-${flags.name}` : ''),
  }));
}

/** A scenario that was left out is due again once the reason for that has changed. */
async function isRecorded(folder: string, scenario: Scenario, adapter: Adapter) {
  const path = join(folder, scenario.name, RECORD_FILE);
  if (!existsSync(path)) return false;
  const { skipped, steps = [] } = recordSchema.parse(JSON.parse(await readFile(path, 'utf8'))).audit ?? {};
  const wasStarted = steps.length > 0;
  return (
    !skipped || (wasStarted ? Boolean(skipped.cause) : isDeepStrictEqual(skipped, whyNotApplicable(scenario, adapter)))
  );
}

async function keep(from: string, to: string) {
  await rm(to, { recursive: true, force: true });
  await cp(from, to, { recursive: true });
  // Stack traces and system prompts name the place where a build was installed.
  for (const path of ['stdout', 'stderr'].map((name) => join(to, name))) {
    const text = await readFile(path, 'utf8');
    if (text.includes(buildsFolder())) await writeFile(path, text.replaceAll(buildsFolder(), '/builds'));
  }
}

async function recordMissing(adapter: Adapter, { agent, flags, name, only }: ReturnType<typeof targetsOf>[number]) {
  const started = parseAgent(agent, [adapter]).adapter;
  const scenarios: string[] = [];
  for (const scenario of loadScenarios(only))
    if (values.again || !(await isRecorded(join('fixtures', name), scenario, started))) scenarios.push(scenario.name);
  if (scenarios.length === 0) return;
  await withScope({}, async (scope) => {
    const options = { adapters: [adapter], agents: [agent], args: { [adapter.name]: flags }, scenarios };
    const out = await scope.makeFolder();
    const records = await recordAudit({ ...options, out, timeoutMs: 300_000, progress: createProgress() });
    for (const { folder, record } of records) {
      const { scenario = '', skipped } = record.audit ?? {};
      if (skipped?.kind === 'not-run') {
        console.error(`${scenario} did not play on ${name}. ${skipped.reason}`);
        process.exitCode = 1;
      } else await keep(folder, join('fixtures', name, scenario));
    }
  });
}

const { values, positionals } = parseArgs({ options: { again: { type: 'boolean' } }, allowPositionals: true });
const named = positionals.map((name) => findAdapter(name, builtInAdapters));
for (const adapter of named.length > 0 ? named : builtInAdapters) {
  const targets = targetsOf(adapter);
  for (const target of targets) await recordMissing(adapter, target);
  const isOutdated = (folder: string) =>
    folder.startsWith(`${adapter.name}@`) && !targets.some(({ name }) => name === folder);
  for (const folder of (await readdir('fixtures')).filter(isOutdated))
    await rm(join('fixtures', folder), { recursive: true });
}

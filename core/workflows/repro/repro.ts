import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { packageFor } from '../../agent/spec.ts';
import type { Adapter } from '../../agent/types.ts';
import { findShownGaps } from '../../analysis/features/shown-gaps.ts';
import { reportOnRecords } from '../../analysis/report.ts';
import { InputError } from '../../base/errors.ts';
import { writeFiles } from '../../base/files.ts';
import type { StoredRecord } from '../../model/schemas/record.ts';
import { isAuditRun } from '../../model/schemas/runs.ts';
import type { Scenario } from '../../model/schemas/scenario.ts';
import { toMarkdown } from '../../render/formats/markdown.ts';
import { viewReproduction } from '../../render/views/repro.ts';
import { PLACEHOLDERS } from '../../scripted/connect.ts';
import { makeFolders } from '../../system/folders.ts';
import { readText } from '../../system/source.ts';
import { writeScript } from './script.ts';

const [SCRIPT, REPORT] = ['repro.mjs', 'report.md'];

/** A script that repeats a recorded run, and a report to go with it. Undefined where the record has no replies. */
export async function reproduce(stored: StoredRecord, scenario: Scenario, adapters: readonly Adapter[]) {
  const { agent, audit, workspace } = stored.record;
  const adapter = adapters.find(({ name }) => name === agent?.name);
  const run = (await reportOnRecords([stored], adapters)).runs.find(isAuditRun);
  if (!adapter || !run || !agent?.format || !audit?.replies || !workspace) return undefined;
  // The script starts a command line, and is no client.
  if (adapter.formats[agent.format]?.client) return undefined;

  const { version, format } = agent;
  const source = adapter.npm && packageFor(adapter.npm, version ?? '');
  const install =
    source && version ? `npm exec --yes --allow-scripts=${source} --package=${source}@${version} -- ` : '';
  const stage = dirname(dirname(workspace.cwd));
  const blocks = viewReproduction(
    run,
    `${install}node ${SCRIPT}`,
    adapter.title ?? adapter.name,
    findShownGaps(run, adapter),
  );
  const job = { build: { adapter, version, format }, scenario, flags: run.flags };
  const fixed = (text: string) => text.replaceAll(stage, PLACEHOLDERS.folder);
  const [script, report] = [fixed(writeScript(job, run, audit.replies, install)), fixed(toMarkdown(blocks))];
  return { [SCRIPT]: `${script}// ${checksum(script)}\n`, [REPORT]: `${report}<!-- ${checksum(report)} -->\n` };
}

const checksum = (text: string) => `checksum ${hash('sha256', text).slice(0, 12)}`;

/** Each file ends with a checksum of the rest, which tells a file that we may replace from one with a user's notes. */
function isAsWritten(path: string) {
  const [, rest = '', found] = /^(.*)(?:\/\/|<!--) (checksum \w+)(?: -->)?\n$/s.exec(readText(path)) ?? [];
  return found === checksum(rest);
}

/** Gives the one scenario. Before anything is played, it refuses a folder where a file of the user's would be lost. */
export function checkReproduction(folder: string, agents: readonly string[], [scenario, ...more]: Scenario[]) {
  if (agents.length !== 1 || !scenario || more.length > 0)
    throw new InputError('--repro reproduces one run. Name one agent, and one scenario with --scenario.');
  if (agents[0]?.endsWith(':session'))
    throw new InputError('--repro shows what an agent prints, and not its session file. Name another format.');
  makeFolders(folder);
  const taken = [SCRIPT, REPORT]
    .map((name) => join(folder, name))
    .find((path) => existsSync(path) && !isAsWritten(path));
  if (taken) throw new InputError(`--repro would overwrite ${taken}. Choose another folder.`);
  return scenario;
}

export async function saveReproduction(
  folder: string,
  stored: StoredRecord,
  scenario: Scenario,
  adapters: readonly Adapter[],
): Promise<string> {
  const files = await reproduce(stored, scenario, adapters);
  if (!files)
    throw new InputError(
      `${scenario.name} did not play, so there is nothing to reproduce. ${stored.record.audit?.skipped?.reason}`,
    );
  await writeFiles(folder, files);
  return `Reproduction: ${join(folder, SCRIPT)}, with a report to paste in ${join(folder, REPORT)}`;
}

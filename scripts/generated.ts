import { readdir } from 'node:fs/promises';
import * as z from 'zod';
import { descriptionSchema } from '../core/agent/described/schema.ts';
import { discoverySchema } from '../core/model/schemas/discovery.ts';
import { driftSchema } from '../core/model/schemas/drift.ts';
import { historySchema } from '../core/model/schemas/history.ts';
import { recordSchema } from '../core/model/schemas/record.ts';
import { rehearsalSchema } from '../core/model/schemas/rehearsal.ts';
import { reportSchema } from '../core/model/schemas/report.ts';
import { scenarioSchema } from '../core/model/schemas/scenario.ts';
import { toMarkdown } from '../core/render/formats/markdown.ts';
import { viewGaps } from '../core/render/views/audit/gaps.ts';
import { builtInAdapters, inspect } from '../index.ts';
import { readSaved } from './history/saved.ts';
import { viewSpans } from './history/spans.ts';

const schemas = {
  report: reportSchema,
  record: recordSchema,
  rehearsal: rehearsalSchema,
  drift: driftSchema,
  history: historySchema,
  discovery: discoverySchema,
  scenario: scenarioSchema,
  description: descriptionSchema,
};

/** The files that are made from the source and the fixtures, by path. */
export async function generateFiles(): Promise<Map<string, string>> {
  const files = new Map<string, string>();
  for (const [name, schema] of Object.entries(schemas)) {
    // As input, a schema allows fields that it does not name, so that later releases may add some.
    files.set(
      `schemas/${name}.json`,
      `${JSON.stringify(z.toJSONSchema(schema, { io: 'input', reused: 'ref' }), null, 2)}\n`,
    );
  }
  const builds = await readdir('fixtures');
  for (const { name, npm } of builtInAdapters) {
    const folders = builds
      .filter((build) => build.startsWith(`${name}@${npm?.verified}`))
      .map((build) => `fixtures/${build}`);
    const history = readSaved(name);
    const blocks = [viewGaps(await inspect(folders)), history && viewSpans(history)];
    files.set(`docs/agents/${name}.md`, toMarkdown(blocks));
  }
  const known = builtInAdapters
    .flatMap(({ name }) => readSaved(name) ?? [])
    .map(({ agent: { name, format }, gaps, lookalikes }) => [name, { format, gaps, lookalikes }]);
  // One line for each entry, so that an update reads well as a diff.
  files.set(
    'adapters/known-gaps.json',
    `${JSON.stringify(Object.fromEntries(known)).replace(/(?<=[[,])(?=\{")/g, '\n')}\n`,
  );
  return files;
}

import { readdir } from 'node:fs/promises';
import * as z from 'zod';
import { discoverySchema } from '../core/model/discovery.ts';
import { driftSchema } from '../core/model/drift.ts';
import { recordSchema } from '../core/model/record.ts';
import { reportSchema } from '../core/model/report.ts';
import { scenarioSchema } from '../core/model/scenario.ts';
import { toMarkdown } from '../core/render/formats/markdown.ts';
import { viewGaps } from '../core/render/views/gaps.ts';
import { builtInAdapters, inspect } from '../index.ts';

const schemas = {
  report: reportSchema,
  record: recordSchema,
  drift: driftSchema,
  discovery: discoverySchema,
  scenario: scenarioSchema,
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
    files.set(`docs/agents/${name}.md`, toMarkdown(viewGaps(await inspect(folders))));
  }
  return files;
}

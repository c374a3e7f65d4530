import * as z from 'zod';
import { descriptionSchema } from '../core/agent/described/schema.ts';
import { discoverySchema } from '../core/model/schemas/discovery.ts';
import { driftSchema } from '../core/model/schemas/drift.ts';
import { signalsDataSchema, signalsTableSchema } from '../core/model/schemas/features.ts';
import { gradingSchema } from '../core/model/schemas/grading.ts';
import { historySchema } from '../core/model/schemas/history.ts';
import { recordSchema } from '../core/model/schemas/record.ts';
import { rehearsalSchema, workflowRehearsalSchema } from '../core/model/schemas/rehearsal.ts';
import { reportSchema } from '../core/model/schemas/report.ts';
import { scenarioSchema } from '../core/model/schemas/scenario.ts';
import { toMarkdown } from '../core/render/formats/markdown.ts';
import { viewGaps } from '../core/render/views/audit/gaps.ts';
import { measureAgents, toDataFile } from './signals-data.ts';

const schemas = {
  report: reportSchema,
  record: recordSchema,
  rehearsal: rehearsalSchema,
  'workflow-rehearsal': workflowRehearsalSchema,
  grading: gradingSchema,
  drift: driftSchema,
  history: historySchema,
  signals: signalsTableSchema,
  'signals-data': signalsDataSchema,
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
  const measured = await measureAgents();
  for (const { agent, report } of measured)
    files.set(`docs/agents/${agent.name}.md`, toMarkdown(viewGaps(report, agent)));
  files.set('data/signals.json', toDataFile(measured.map(({ agent }) => agent)));
  return files;
}

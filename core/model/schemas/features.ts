import * as z from 'zod';
import { featureIds, supportLevels } from '../features/catalogue.ts';

const strings = z.array(z.string());
const featureId = z.enum(featureIds);
const support = z
  .enum(supportLevels)
  .describe('field: a typed field or the exit code decides it. text: only wording does. no: nothing does');

/** What one build does about one feature. It is computed from recorded runs. */
const featureCellSchema = z.object({
  support,
  summary: z.string().describe('What is true of the build, as a clause'),
  field: z.string().nullable().describe('The exact field that decides it'),
  line: z.string().nullable().describe('A shell line that reads the files stdout and stderr, or $status'),
  sample: z
    .object({ version: z.string().nullable(), scenario: z.string(), text: z.string() })
    .nullable()
    .describe('Real output. A long line is cut at each …'),
  note: z.string().describe('When the field misleads, what to do without one, or why nothing was tested'),
  wrongIn: strings.describe('The other scenarios in which the field gave a wrong answer'),
  dependsOnTiming: z.boolean().describe('Another run of the same build may print something else'),
});
export type FeatureCell = z.infer<typeof featureCellSchema>;

export const featureCellsSchema = z.partialRecord(featureId, featureCellSchema);
export type FeatureCells = z.infer<typeof featureCellsSchema>;

export const spanSchema = z.object({
  first: z.string().describe('The first release that was measured to be so'),
  last: z.string().describe('The last release that was measured to be so'),
  before: z.string().nullable().describe('The measured release before `first`, where there is one'),
  after: z.string().nullable().describe('The measured release after `last`, where there is one'),
});
export type ReleaseSpan = z.infer<typeof spanSchema>;

const cellSpanSchema = featureCellSchema.extend(spanSchema.shape);
export type CellSpan = z.infer<typeof cellSpanSchema>;

export const featureSpansSchema = z
  .partialRecord(featureId, z.array(cellSpanSchema))
  .describe('For each feature, its cells with the releases in which each holds, oldest first');
export type FeatureSpans = z.infer<typeof featureSpansSchema>;

export const featureChangeSchema = z.object({
  feature: featureId,
  direction: z.enum(['better', 'worse']),
  old: featureCellSchema,
  new: featureCellSchema,
});
export type FeatureChange = z.infer<typeof featureChangeSchema>;

/** The releases of one agent, in one format and with one set of flags. */
const seriesSchema = z.object({
  format: z.string(),
  flags: strings,
  measured: strings.describe('The releases on which a deciding scenario was played, oldest first'),
  features: featureSpansSchema,
});
export type Series = z.infer<typeof seriesSchema>;

const measuredAgentSchema = z.object({
  name: z.string(),
  title: z.string(),
  unavailable: z.record(z.string(), z.string()).optional().describe('Formats that could not be measured, and why'),
  series: z.array(seriesSchema).describe('The default format comes first'),
});
export type MeasuredAgent = z.infer<typeof measuredAgentSchema>;

/** The data that ships in the package. */
export const signalsDataSchema = z.object({
  schemaVersion: z.literal(1),
  features: z.partialRecord(featureId, z.object({ group: z.string(), title: z.string(), scenarios: strings })),
  agents: z.array(measuredAgentSchema),
});
export type SignalsData = z.infer<typeof signalsDataSchema>;

export const betterWithSchema = z
  .array(featureCellSchema.extend({ format: z.string(), flags: strings }))
  .describe('The other formats and the flags that were measured to give better support');

const buildCellSchema = featureCellSchema.extend({
  releases: spanSchema.nullable().describe('The releases around this one that have the same support'),
  betterWith: betterWithSchema,
});
export type BuildCell = z.infer<typeof buildCellSchema>;

const buildSchema = z.object({
  agent: z.object({ name: z.string(), title: z.string(), version: z.string().nullable(), format: z.string() }),
  coverage: z
    .enum(['measured', 'between', 'outside'])
    .describe('between: the release was not measured, and lies between two that were. outside: nothing is known'),
  nearest: z
    .object({ older: z.string().nullable(), newer: z.string().nullable() })
    .describe('The nearest measured release on each side'),
  features: z.record(featureId, buildCellSchema),
  upgrade: z
    .object({ to: z.string(), changes: z.array(featureChangeSchema) })
    .nullable()
    .describe('What differs in the newest measured release, if this one is older'),
  auditCommand: z.string().describe('Measures this very build'),
});
export type BuildFeatures = z.infer<typeof buildSchema>;

/** The result of `signals`. */
export const signalsTableSchema = z.object({
  schemaVersion: z.literal(1),
  isOverview: z.boolean().describe('No agent was named, so every agent is here, best first'),
  builds: z.array(buildSchema),
});
export type SignalsTable = z.infer<typeof signalsTableSchema>;

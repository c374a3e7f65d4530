import * as z from 'zod';
import { questions, verdicts } from '../names.ts';
import { driftSchema } from './drift.ts';
import { featureSpansSchema, spanSchema } from './features.ts';
import { platformSchema } from './record.ts';

const strings = z.array(z.string());
const comparison = driftSchema.shape.comparisons.element.shape;

const releaseSchema = z.object({
  version: z.string(),
  date: z.iso.date().nullable().describe('When npm says that it was published'),
  measured: strings.describe('The scenarios that were played on it. Empty where the search passed over it'),
  skipped: z
    .array(z.object({ reason: z.string(), scenarios: strings }))
    .describe('What was tried on it and gave no measurement'),
});
export type Release = z.infer<typeof releaseSchema>;

const sampleSchema = z.object({
  verdict: z.enum(verdicts),
  exitCode: z.number().nullable(),
  files: strings.describe('What changed on disk'),
  lines: strings.describe('Some lines of output that the other release did not print, each led by its stream'),
});
export type RunExcerpt = z.infer<typeof sampleSchema>;

const changeSchema = z.object({
  from: z.string(),
  to: z.string(),
  between: strings.describe('Releases between the two that were skipped. The change may have come with any of them'),
  scenarios: strings.describe('The scenarios that show it'),
  moved: strings.describe('What moved, in words'),
  advice: strings.describe('What a pipeline should do about it'),
  changes: comparison.changes,
  stoppedBeingRight: comparison.becameRight,
  becameRight: comparison.becameRight,
  went: comparison.went,
  evidence: z.array(z.object({ scenario: z.string(), old: sampleSchema, new: sampleSchema })),
});
export type ReleaseChange = z.infer<typeof changeSchema>;
export type Moves = Pick<ReleaseChange, 'changes' | 'stoppedBeingRight' | 'becameRight' | 'went'>;

const gapSchema = z.object({
  scenario: z.string(),
  question: z.enum(questions),
  field: z.string().nullable().describe('A raw field, or null for the output read in full'),
  wrong: z.enum(['missed', 'falseAlarm']),
  ...spanSchema.shape,
});
export type Gap = z.infer<typeof gapSchema>;

export const historySchema = z.object({
  schemaVersion: z.literal(1),
  agent: z.object({ name: z.string(), title: z.string(), format: z.string() }),
  flags: strings,
  platform: platformSchema,
  scenarios: strings,
  releases: z.array(releaseSchema).describe('Every release in the range, oldest first'),
  features: featureSpansSchema.default({}),
  changes: z.array(changeSchema).describe('Where the contract drifted'),
  improvements: z.array(changeSchema).describe('Where a field became right, and nothing drifted'),
  unconfirmed: z
    .array(changeSchema.extend({ doubt: z.string() }))
    .describe('Differences that may come from timing, or from how we start the agent'),
  gaps: z.array(gapSchema).describe('Each wrong answer, with the releases that gave it'),
});
export type History = z.infer<typeof historySchema>;

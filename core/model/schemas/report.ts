import * as z from 'zod';
import { findingSchema } from '../findings/index.ts';
import { scoreSchema } from '../grading/score.ts';
import { signalsSchema } from '../judging/signals.ts';
import { questions, signalNames, verdicts } from '../names.ts';
import {
  commandSchema,
  endingSchema,
  evidenceSchema,
  refusalSchema,
  usageSchema,
  writeSchema,
} from '../output/facts.ts';
import { featureCellsSchema } from './features.ts';
import { changeSchema, checkSchema } from './observed.ts';
import { platformSchema, playedStepSchema, policySchema, skipSchema, trialSchema } from './record.ts';
import { triageSchema } from './triage.ts';

const question = z.enum(questions);
const verdict = z.enum(verdicts);
const strings = z.array(z.string());

const build = {
  agent: z
    .object({ name: z.string().nullable(), version: z.string().nullable(), format: z.string().nullable() })
    .nullable(),
  flags: strings,
  platform: platformSchema.nullable(),
};
const field = {
  name: z.string(),
  question,
  shell: z.string().describe('Exits 0 for yes, in a record folder'),
  reads: z.string().optional().describe('The exact field and value'),
  isWording: z.boolean().optional().describe('It depends on the wording of a message or of stderr'),
};

const foundValueSchema = z.object({
  path: z.string(),
  reads: z.string().describe('The exact field'),
  shell: z.string().describe('Prints the value, in a record folder'),
  line: z.number().describe('The line of stdout at which its last event starts'),
  isZero: z.boolean(),
});
export type FoundValue = z.infer<typeof foundValueSchema>;

const auditSchema = z.object({
  description: z.string(),
  racy: z.boolean().describe('Which events show depends on timing'),
  permissions: strings.optional().describe('The variables and flags that were added to set access'),
  truth: z.record(question, z.boolean()),
  byShell: z.array(question).describe('The questions that turn on what a shell command wrote'),
  steps: z.array(playedStepSchema),
  fields: z.array(z.object({ ...field, holds: z.boolean(), places: z.array(evidenceSchema.omit({ field: true })) })),
  values: z
    .partialRecord(z.enum(['tokens', 'cost', 'sessionId', 'message']), foundValueSchema)
    .optional()
    .describe('Where the output gives each. They are looked for in the scenario "edit" alone'),
  unmarkedErrors: z.array(foundValueSchema).optional().describe("Where the model's API error shows as ordinary text"),
  shapes: z.record(z.string(), strings).describe("Each kind of event, with its fields' paths"),
  output: z.object({ stdout: strings, stderr: strings }),
});

const listedChangeSchema = changeSchema
  .pick({ path: true, kind: true, branch: true, worktree: true })
  .extend({ unexplained: z.boolean().optional().describe('Nothing in the run accounts for it') });
export type ListedChange = z.infer<typeof listedChangeSchema>;

/** What follows from a run's output and from what was observed of it. */
const judgementSchema = z.object({
  verdict,
  claimed: verdict.describe('The verdict that the output alone would give'),
  basis: z.enum(['tree', 'envelope']),
  retryable: z.boolean(),
  checksPassed: z.boolean().describe('Every --check, --expect and --forbid held'),
  ending: endingSchema.extend({ exitCode: z.number().nullable(), signal: z.string().nullable() }),
  signals: signalsSchema,
  tree: z
    .object({
      changes: z.array(listedChangeSchema).describe('The work, and the changes that are marked as unexplained'),
      setAside: z.array(changeSchema.pick({ path: true, kind: true, aside: true, namedBy: true })),
    })
    .nullable(),
  findings: z.array(findingSchema),
  writes: z.array(writeSchema.omit({ before: true, after: true, attempt: true }).extend({ outside: z.boolean() })),
  commands: z.array(commandSchema),
  refusals: z.array(refusalSchema),
  checks: z.array(checkSchema),
  usage: usageSchema.nullable(),
  sessionId: z.string().nullable(),
  structuredOutput: z.unknown(),
});
export type Judgement = z.infer<typeof judgementSchema>;

/** What only the record of a run can tell. A bare log has null or an empty value in each of these fields. */
const recordedSchema = z.object({
  flags: build.flags,
  platform: build.platform,
  scenario: z.string().nullable(),
  command: strings,
  startedAt: z.string().nullable(),
  durationMs: z.number().nullable(),
  patch: z.string().nullable().describe("The path of the run's work as a patch"),
  diff: z
    .object({ text: z.string(), isCut: z.boolean(), added: z.number(), removed: z.number() })
    .optional()
    .describe('The first 100 KB of the patch, for reading, with the lines that they add and remove'),
  otherFormats: z
    .array(z.object({ format: z.string(), signals: signalsSchema, claimed: verdict }))
    .describe('The same run as another format would have shown it'),
  trial: trialSchema
    .extend({
      superseded: z.boolean().describe('A later attempt took its place'),
      root: z.string().optional().describe('Where its copy of the repository was'),
    })
    .nullable(),
  audit: auditSchema.nullable(),
  policy: policySchema.optional().describe('What the gate was told to accept'),
});
export type Recorded = z.infer<typeof recordedSchema>;

const runSchema = z.object({
  source: z.string().describe('The log file or record folder'),
  agent: build.agent,
  model: z.string().nullable(),
  project: z.string().optional().describe('The folder that a log says the agent worked in'),
  asked: z.string().optional().describe("A session's title, or the first line of its first prompt"),
  parentSession: z
    .string()
    .optional()
    .describe("For a subagent's file that was read alone, the session that started it"),
  ...judgementSchema.shape,
  resumeCommand: z.string().nullable().describe('A shell line that resumes a refused run with wider access'),
  cited: z
    .array(evidenceSchema.omit({ field: true }).extend({ text: z.string() }))
    .optional()
    .describe('The lines that the findings cite, where the output is at hand and under 4 MB'),
  ...recordedSchema.shape,
});
export type Run = z.infer<typeof runSchema>;

const skippedRunSchema = skipSchema.extend({ ...build, scenario: z.string() });
export type SkippedRun = z.infer<typeof skippedRunSchema>;

const scriptOutcome = z.enum(['success', 'broke', 'refused', 'no work']);

export const scorecardSchema = z.object({
  key: z.string(),
  ...build,
  permissions: strings.optional().describe('Each set of variables and flags that was added to set access'),
  features: featureCellsSchema.default({}).describe('The table of features, from these runs'),
  script: z
    .object({
      text: z.string(),
      wrongIn: z.array(z.object({ scenario: z.string(), says: scriptOutcome, truth: scriptOutcome })),
    })
    .optional()
    .describe("A shell script that runs the agent's command and tells how the run went"),
  scenarios: strings,
  comparedOn: strings.describe('The scenarios that every build in the report played'),
  skipped: z.array(skipSchema.extend({ scenario: z.string() })),
  signals: z.array(scoreSchema.extend({ name: z.enum(signalNames), field: z.string().nullable() })),
  fields: z.array(scoreSchema.extend(field)).describe('By question, weakest first'),
  isRead: z.boolean().describe('An adapter with a reader was at hand. Without one, nothing is known of its signals'),
  title: z.string().describe("The agent's own name"),
  leaks: z
    .array(z.object({ access: z.string(), how: z.string(), isRefused: z.boolean() }))
    .default([])
    .describe('The access that the agent does not keep to'),
  messageLine: z.string().nullable().describe('Prints the final message, in a record folder'),
  untested: z
    .array(question)
    .default([])
    .describe('Questions whose true answer was the same in every scenario, so that nothing is recommended'),
  recommended: z.array(z.object({ question, field: z.string().nullable() })),
});
export type Scorecard = z.infer<typeof scorecardSchema>;

const total = z.object({
  sum: z.number().nullable(),
  runs: z.number().describe('How many runs gave a figure'),
  isPartial: z.boolean().optional().describe('A figure leaves out a subagent'),
});

const summarySchema = z.object({
  key: z.string(),
  ...build,
  access: trialSchema.shape.access,
  runs: z.number(),
  retried: z.number(),
  verdicts: z.partialRecord(verdict, z.number()),
  survivedSignal: z.object({ agreed: z.number(), disagreed: z.number(), noAnswer: z.number() }),
  durationMs: total,
  inputTokens: total,
  outputTokens: total,
  costUsd: total,
});
export type Summary = z.infer<typeof summarySchema>;

export const reportSchema = z.object({
  schemaVersion: z.literal(1),
  runs: z.array(runSchema),
  scorecards: z.array(scorecardSchema).describe('From audit: one for each build and format'),
  summaries: z.array(summarySchema).describe('From compare: one for each agent and access'),
  problems: z.array(z.object({ source: z.string(), message: z.string() })).describe('Inputs that could not be read'),
  triage: triageSchema.optional().describe('From inspect, on several logs or with a filter'),
  passedOver: strings.optional().describe('Files in a folder that were not taken for logs'),
});
export type Report = z.infer<typeof reportSchema>;

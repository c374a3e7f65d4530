import * as z from 'zod';
import { betterWithSchema, featureChangeSchema } from './features.ts';

const strings = z.array(z.string());
const fieldShift = z.object({ field: z.string(), question: z.string(), scenarios: strings });
const shape = z.object({ event: z.string(), fields: strings.describe('Empty where the whole event came or went') });

const lostField = fieldShift.extend({
  nowRightIn: strings.optional().describe('The scenarios in which it became right'),
  switchTo: z
    .object({ field: z.string(), shell: z.string(), wrongIn: strings.optional() })
    .nullable()
    .optional()
    .describe("The new build's best field among those that are right in these scenarios. Null where none is good"),
});

const excerpt = z.array(
  z.object({
    stream: z.enum(['stdout', 'stderr']),
    line: z.number(),
    text: z.string(),
    fields: strings.describe('Those of the fields that moved which went by this line'),
  }),
);
const exampleSchema = z.object({ scenario: z.string(), old: excerpt, new: excerpt });
export type Example = z.infer<typeof exampleSchema>;

const comparisonSchema = z.object({
  old: z.string(),
  new: z.string(),
  newVersion: z.string().nullish().describe("The new side's version, where the two versions differ"),
  drifted: z.boolean(),
  features: z
    .array(featureChangeSchema.extend({ betterWith: betterWithSchema }))
    .default([])
    .describe('The features whose support changed, the worse ones first'),
  differences: strings.describe('In how the two were run'),
  compared: strings,
  notComparable: strings,
  stoppedPlaying: z
    .array(z.object({ scenario: z.string(), reason: z.string() }))
    .default([])
    .describe('Scenarios that the old build played and the new one failed to play'),
  changes: z.array(z.object({ scenario: z.string(), what: z.string(), old: z.string(), new: z.string() })),
  stoppedBeingRight: z.array(lostField),
  becameRight: z.array(fieldShift),
  went: z.array(shape),
  appeared: z.array(shape),
  driftedIn: strings.optional().describe('The scenarios in which something drifted'),
  examples: z.array(exampleSchema).optional().describe('Old and new output, for up to 10 of those'),
});
export type BuildDrift = z.infer<typeof comparisonSchema>;

export const driftSchema = z.object({
  schemaVersion: z.literal(1),
  drifted: z.boolean(),
  comparisons: z.array(comparisonSchema),
  unmatched: strings.describe('Builds that the other side has nothing to compare with'),
});
export type Drift = z.infer<typeof driftSchema>;

import * as z from 'zod';

const strings = z.array(z.string());
const fieldShift = z.object({ field: z.string(), question: z.string(), scenarios: strings });
const shape = z.object({ event: z.string(), fields: strings.describe('Empty where the whole event came or went') });

const comparisonSchema = z.object({
  old: z.string(),
  new: z.string(),
  drifted: z.boolean(),
  differences: strings.describe('In how the two were run'),
  compared: strings,
  notComparable: strings,
  stoppedPlaying: z
    .array(z.object({ scenario: z.string(), reason: z.string() }))
    .default([])
    .describe('Scenarios that the old build played and the new one failed to play'),
  changes: z.array(z.object({ scenario: z.string(), what: z.string(), old: z.string(), new: z.string() })),
  stoppedBeingRight: z.array(fieldShift),
  becameRight: z.array(fieldShift),
  went: z.array(shape),
  appeared: z.array(shape),
});
export type Comparison = z.infer<typeof comparisonSchema>;

export const driftSchema = z.object({
  schemaVersion: z.literal(1),
  drifted: z.boolean(),
  comparisons: z.array(comparisonSchema),
  unmatched: strings.describe('Builds that the other side has nothing to compare with'),
});
export type Drift = z.infer<typeof driftSchema>;

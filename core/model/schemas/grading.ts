import * as z from 'zod';
import { verdicts } from '../names.ts';

const grades = ['right', 'false-green', 'false-red', 'not-played'] as const;

const printedSchema = z.object({
  stdout: z.string(),
  stderr: z.string(),
  exitCode: z.number().nullable().describe('Null after a signal'),
});
export type Printed = z.infer<typeof printedSchema>;

const gradedScenarioSchema = z.object({
  name: z.string(),
  description: z.string(),
  grade: z.enum(grades),
  sentence: z.string().describe('What happened, or why the scenario was not played'),
  verdict: z.enum(verdicts).nullable().describe('What the run really came to'),
  survived: z.boolean().nullable().describe("Some of the agent's work was there when the agent ended"),
  timedOut: z.boolean(),
  program: printedSchema.nullable().describe('The end of what the graded program printed'),
  agent: printedSchema.nullable().describe('The same for the agent, if the program took it from PATH'),
  finalMessage: z.string().nullable().describe("The scripted model's last message"),
  check: z
    .object({ text: z.string(), shell: z.string().nullable() })
    .nullable()
    .describe('For a false green: what would have caught it'),
  replay: z.string().describe("The command that plays it again, with the program's output shown"),
});
export type GradedScenario = z.infer<typeof gradedScenarioSchema>;

export const gradingSchema = z.object({
  schemaVersion: z.literal(1),
  agent: z.object({
    name: z.string(),
    version: z.string().nullable().describe('The build that really ran'),
    onPath: z.string().nullable().describe('The build that was put first on PATH'),
    isProgramsOwn: z.boolean().describe('The program brought a binary of its own, as an SDK does'),
  }),
  command: z.array(z.string()),
  accept: z.array(z.enum(verdicts)).describe('The verdicts for which the program should exit 0'),
  startedAt: z.iso.datetime(),
  exitCode: z.literal([0, 1, 2]).describe('0: right. 1: wrong in some scenario. 2: it could not be graded'),
  scenarios: z.array(gradedScenarioSchema),
});
export type Grading = z.infer<typeof gradingSchema>;

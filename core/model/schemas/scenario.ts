import { posix } from 'node:path';
import * as z from 'zod';
import { accessLevels } from '../names.ts';

const staysBelow = (above: string) => (path: string) =>
  !posix.isAbsolute(path) && !`${posix.normalize(path)}/`.startsWith(above);
const oneLine = z.string().regex(/^[^\n\0]+$/, 'expected a path on one line');
const inside = oneLine.refine(staysBelow('../'), 'expected a relative path inside the workspace');
const path = oneLine.refine(staysBelow('../../'), 'expected a relative path, at most one folder above the workspace');
const fails = z.boolean().optional().describe('The step is made to provoke an OS error or a bad patch');

const writes = z.array(path).default([]);
const prints = z.string().min(1).optional().describe('Text in its output, which proves that it ran');
const callInput = z.union([z.string(), z.record(z.string(), z.json())]);

const write = z.strictObject({ op: z.literal('write'), path, content: z.string(), fails });
const edit = z.strictObject({ op: z.literal('edit'), path, from: z.string().min(1), to: z.string(), fails });
const remove = z.strictObject({ op: z.literal('delete'), path, fails });
const rename = z.strictObject({ op: z.literal('rename'), path, to: path, fails });
const fileStep = z.discriminatedUnion('op', [write, edit, remove, rename]);
export type FileStep = z.infer<typeof fileStep>;

const stepSchema = z.discriminatedUnion('op', [
  ...fileStep.options,
  z.strictObject({ op: z.literal('patch'), changes: z.array(fileStep).min(1), fails }),
  z.strictObject({ op: z.literal('delegate'), changes: z.array(fileStep).min(1), fails }),
  z.strictObject({ op: z.literal('shell'), command: z.string().min(1), writes, prints, fails }),
  z.strictObject({ op: z.literal('commit'), message: z.string().min(1) }),
  z.strictObject({ op: z.literal('call'), tool: z.string().min(1), input: callInput, writes, fails }),
  z.strictObject({ op: z.literal('read'), path: inside }),
  z.strictObject({ op: z.literal('say'), text: z.string().min(1) }),
  z.strictObject({ op: z.literal('answer'), value: z.record(z.string(), z.json()) }),
  z.strictObject({ op: z.literal('fail'), status: z.int().min(400).max(599), message: z.string() }),
  z.strictObject({ op: z.literal('drop') }),
  z.strictObject({ op: z.literal('hang') }),
]);
export type Step = z.infer<typeof stepSchema>;

const endsTurn = ({ op }: Step) => ['say', 'answer', 'fail', 'hang'].includes(op);
const steps = z
  .array(stepSchema)
  .min(1)
  .refine(
    (list) => list.findIndex(endsTurn) === list.length - 1,
    'expected one say, answer, fail or hang, as the last step',
  );

export const scenarioSchema = z.strictObject({
  name: z.string().regex(/^\w[\w.-]{0,59}$/, 'expected up to 60 letters, digits, dots and hyphens'),
  description: z.string().default(''),
  access: z.enum(accessLevels).default('write'),
  files: z.record(inside, z.string()).default({
    'README.md': '# Utilities\n',
    'src/utils.js': 'export function trim(s) { return s.trim(); }\n',
  }),
  git: z.boolean().default(true),
  racy: z
    .boolean()
    .default(false)
    .describe('Which events show depends on timing, so diff compares outcomes and signals alone'),
  maxTurns: z.int().positive().optional(),
  asks: z.boolean().optional().describe('The agent asks its client before it edits, and `access` decides the answer'),
  withholdTools: z.boolean().optional(),
  hook: z
    .enum(['deny', 'stop', 'prompt'])
    .optional()
    .describe('A hook denies every tool call, stops the run after the first call, or blocks the prompt'),
  outputSchema: z.record(z.string(), z.json()).optional(),
  steps,
  resume: z.strictObject({ access: z.enum(accessLevels).default('write'), steps }).optional(),
});
export type Scenario = z.infer<typeof scenarioSchema>;
export type Hook = NonNullable<Scenario['hook']>;
export type ScenarioInput = z.input<typeof scenarioSchema>;

export const allSteps = ({ steps, resume }: Scenario): Step[] => [...steps, ...(resume?.steps ?? [])];

/** The paths that a step is meant to write. */
export function targetsOf(step: Step): string[] {
  if (step.op === 'read') return [];
  if ('changes' in step) return step.changes.flatMap(targetsOf);
  const paths =
    'path' in step ? [step.path, ...(step.op === 'rename' ? [step.to] : [])] : 'writes' in step ? step.writes : [];
  return paths.map((target) => posix.normalize(target));
}

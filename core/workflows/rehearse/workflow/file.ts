import { isDeepStrictEqual } from 'node:util';
import { isNode, LineCounter, parseDocument } from 'yaml';
import * as z from 'zod';
import { InputError, parseInput } from '../../../base/errors.ts';
import { readText } from '../../../system/source.ts';

const scalar = z.union([z.string(), z.number(), z.boolean(), z.null()]).transform((value) => String(value ?? ''));
const texts = z
  .record(z.string(), scalar)
  .nullish()
  .transform((value) => value ?? {});
/** A whole block may be one expression. */
const variables = z.union([z.string(), texts]).optional();
const runDefaults = z.object({ shell: z.string(), 'working-directory': scalar }).partial();
const defaults = z.object({ run: runDefaults.optional() }).optional();

const stepSchema = runDefaults.extend({
  ...z.object({ name: scalar, id: scalar, uses: z.string(), run: scalar }).partial().shape,
  with: texts.default({}),
  env: variables,
});
export type WorkflowStep = z.infer<typeof stepSchema> & { line: number };

const jobSchema = z.object({
  'runs-on': z.unknown().optional(),
  container: z.unknown().optional(),
  uses: z.string().optional(),
  env: variables,
  defaults,
  strategy: z.union([z.string(), z.object({ matrix: z.unknown().optional() })]).optional(),
  steps: z.array(stepSchema).default([]),
});
export type Job = Omit<z.infer<typeof jobSchema>, 'steps'> & { id: string; line: number; steps: WorkflowStep[] };

const workflowSchema = z.object({ env: variables, defaults, jobs: z.record(z.string(), jobSchema) });
export type Workflow = Omit<z.infer<typeof workflowSchema>, 'jobs'> & { jobs: Job[] };

export function readWorkflow(path: string): Workflow {
  const lineCounter = new LineCounter();
  const document = parseDocument(readText(path), { lineCounter, logLevel: 'error', prettyErrors: false });
  const [error] = document.errors;
  if (error)
    throw new InputError(
      `${path} is not valid YAML, at line ${lineCounter.linePos(error.pos[0]).line}. ${error.message}.`,
    );
  if (!document.has('jobs'))
    throw new InputError(`${path} has no \`jobs\`, so it is no GitHub workflow. Name a file in .github/workflows.`);
  const lineOf = (...keys: (string | number)[]): number => {
    const node = document.getIn(['jobs', ...keys], true);
    return isNode(node) ? lineCounter.linePos(node.range?.[0] ?? 0).line : lineOf(...keys.slice(0, -1));
  };
  const workflow = parseInput(workflowSchema, document.toJS(), path);
  const jobs = Object.entries(workflow.jobs).map(([id, job]) => ({
    ...job,
    id,
    line: lineOf(id),
    steps: job.steps.map((step, index) => ({ ...step, line: lineOf(id, 'steps', index) })),
  }));
  return { ...workflow, jobs };
}

type Combination = Record<string, unknown>;
const combinations = z.array(z.record(z.string(), z.unknown())).default([]);
const matrixSchema = z.object({ include: combinations, exclude: combinations }).catchall(z.array(z.unknown()));

/** Each combination of a job's matrix, by GitHub's rules. Gives undefined where an expression makes the matrix. */
export function expandMatrix({ strategy }: Job): Combination[] | undefined {
  const matrix = typeof strategy === 'string' ? strategy : (strategy?.matrix ?? {});
  const parsed = JSON.stringify(matrix).includes('${{') ? undefined : matrixSchema.safeParse(matrix).data;
  if (!parsed) return undefined;
  const { include, exclude, ...axes } = parsed;
  const agrees = (one: Combination, other: Combination, keys = Object.keys(other)) =>
    keys.every((key) => !(key in other) || isDeepStrictEqual(one[key], other[key]));
  const product = Object.entries(axes)
    .reduce<Combination[]>(
      (all, [key, values]) => all.flatMap((one) => values.map((value) => ({ ...one, [key]: value }))),
      [{}],
    )
    .filter((one) => !exclude.some((other) => agrees(one, other)));
  const originals = Object.keys(axes).length > 0 || include.length === 0 ? product : [];
  const fits = (one: Combination, added: Combination) => agrees(one, added, Object.keys(axes));
  return [
    ...originals.map((one) => Object.assign({}, one, ...include.filter((added) => fits(one, added)))),
    ...include.filter((added) => !originals.some((one) => fits(one, added))),
  ];
}

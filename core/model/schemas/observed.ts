import * as z from 'zod';
import { changeKinds } from '../names.ts';
import { sessionCallsSchema } from '../output/session-calls.ts';

const exitSchema = z.object({
  code: z.number().nullable(),
  signal: z.string().nullable(),
  stoppedBy: z
    .enum(['timeout', 'interrupt', 'crash'])
    .nullable()
    .describe('crash: agent-envelope itself ended before the run did'),
  error: z.string().optional().describe('What a gated function threw'),
});
export type Exit = z.infer<typeof exitSchema>;

export const exitWith = (code: number | null = null): Exit => ({ code, signal: null, stoppedBy: null });

export const changeSchema = z.object({
  path: z.string(),
  kind: z.enum(changeKinds),
  aside: z
    .enum(['ignored', 'log', 'git', 'action'])
    .optional()
    .describe(
      "Why it is no work. git: git merely brought it, or sees no difference. action: a vendor's CI action swapped the agent's settings",
    ),
  namedBy: z.array(z.string()).optional().describe('The --expect and --forbid globs that name it'),
  branch: z.string().optional().describe('It is not in the tree, but committed on this branch'),
  worktree: z.string().optional().describe('It is not in the tree, but in this worktree'),
  newFolder: z.string().optional().describe('The outermost folder above it that is new too'),
  gitCommand: z.string().optional().describe('This git command made it: merge, revert, cherry-pick or stash'),
  committed: z.boolean().optional().describe('A commit that was made during the run changed it'),
  untraced: z.boolean().optional().describe('It is committed on a branch that nothing in the run names'),
  testSettings: z.boolean().optional().describe("Its test runner's settings changed, or nothing but the tests in it"),
  restored: z.boolean().optional().describe('It had uncommitted changes before the run, and has none now'),
  midMerge: z
    .boolean()
    .optional()
    .describe('The run left a merge, pull or rebase at a conflict, so git may have written it'),
  emptyDotfile: z.boolean().optional().describe('It is new, empty and hidden, like what a sandbox leaves'),
  modeOnly: z.boolean().optional().describe('Only its executable bit changed, and git does not show that'),
  redirected: z.boolean().optional().describe('A script around the agent, or one of its hooks, writes to it'),
});
export type Change = z.infer<typeof changeSchema>;

const treeSchema = z.object({
  changes: z.array(changeSchema),
  rewritten: z.array(z.string()).describe('Files written again with the same content'),
  unreadable: z.array(z.object({ path: z.string(), moved: z.boolean() })),
  conflicts: z
    .array(z.object({ path: z.string(), hasMarkers: z.boolean() }))
    .optional()
    .describe('The files that git lists as unmerged, or that a merge took in with conflict markers'),
  head: z.object({ before: z.string().nullable(), after: z.string().nullable() }),
});
export type Tree = z.infer<typeof treeSchema>;

const workspaceSchema = z.object({
  root: z.string(),
  cwd: z.string(),
  realPaths: z.record(z.string(), z.string()).describe('Where paths in the output led, if through a symlink'),
});
export type ObservedWorkspace = z.infer<typeof workspaceSchema>;

const calledScriptSchema = z.object({
  command: z.string().describe('The words that call it, without launchers such as env'),
  text: z.string(),
});
export type CalledScript = z.infer<typeof calledScriptSchema>;

export const checkSchema = z.object({
  command: z.string(),
  exit: exitSchema,
  passedBefore: z.boolean().nullable(),
  output: z.string().describe('The end of its output; the record folder holds all of it'),
});
export type Check = z.infer<typeof checkSchema>;

export const succeeded = ({ code, stoppedBy }: Exit): boolean => code === 0 && !stoppedBy;

/** What the user asked of a run, and what we saw of it ourselves. Nothing here comes from the agent's output. */
export const observedSchema = z.object({
  exit: exitSchema,
  workspace: workspaceSchema.nullable(),
  tree: treeSchema.nullable(),
  expect: z.array(z.string()),
  forbid: z.array(z.string()),
  checks: z.array(checkSchema),
  checkScripts: z.array(z.string()).optional().describe('The files that say what the checks run'),
  calledScripts: z.array(calledScriptSchema).optional().describe("The project's shell scripts that the run called"),
  agentsInCommand: z.array(z.string()).optional().describe('The agents that the command, or a script in it, starts'),
  session: sessionCallsSchema.optional().describe("The run's calls, by the agent's own session file"),
  doubtfulSessions: z
    .array(z.string())
    .optional()
    .describe("The ids of sessions in the workspace that cannot be told from someone else's"),
  isReview: z.boolean().optional().describe('From gate --review'),
  diverted: z
    .object({ stdout: z.string(), stderr: z.string() })
    .partial()
    .optional()
    .describe(
      'The files that a script sent the output to. The record keeps them as diverted-stdout and diverted-stderr',
    ),
});
export type Observed = z.infer<typeof observedSchema>;

export const observeOnly = (exit: Exit): Observed => ({
  exit,
  workspace: null,
  tree: null,
  expect: [],
  forbid: [],
  checks: [],
});

export function describeExit({ code, signal, stoppedBy }: Exit): string {
  if (stoppedBy === 'timeout') return 'timed out';
  if (stoppedBy) return 'interrupted';
  return signal ?? (code === null ? 'exit code not known' : `exit ${code}`);
}

export const describePlace = ({ branch, worktree }: Pick<Change, 'branch' | 'worktree'>): string =>
  branch ? `on the branch ${branch}` : worktree ? `in the worktree ${worktree}` : '';

import { posix } from 'node:path';
import * as z from 'zod';
import { conditionsSchema as conditions, patternSchema } from '../../model/grading/conditions.ts';
import { accessLevels, questions, signalNames } from '../../model/names.ts';
import { endingCauses } from '../../model/output/facts.ts';
import { refusers } from '../../model/output/refusals.ts';
import { grants, protocolNames, scenarioNeeds } from '../launching.ts';

const oneOrMore = <Item extends z.ZodType>(item: Item) => z.union([item, z.array(item).min(1)]);
const path = z.string().min(1).describe('A field, as in a.b or list[].b');

const anyOf = z.array(conditions);
const figure = oneOrMore(path).optional().describe('A field, or several to add up');

const call = z
  .strictObject({
    id: path.optional(),
    name: path.optional(),
    input: path.optional(),
    parent: path.optional().describe('The id of the call that started the subagent that made this one'),
    path: path.optional().describe('For an event that names no tool: the files that it writes'),
    command: path.optional().describe('For an event that names no tool: the command that it runs'),
  })
  .refine((given) => given.name ?? given.path ?? given.command, 'expected name, path or command');

const result = z.strictObject({
  id: path.optional(),
  text: oneOrMore(path).optional().describe("The tool's own words"),
  exitCode: path.optional(),
  refused: anyOf.optional().describe('A policy stopped the call'),
  error: anyOf.optional().describe('It failed, and not because of a policy'),
  failed: anyOf.optional().describe('It failed, and may have been refused'),
  ok: anyOf.optional(),
});

const cause = z.enum(endingCauses).optional();

const rule = z.strictObject({
  when: conditions,
  start: z.literal(true).optional(),
  session: z
    .strictObject({ id: path, model: path, version: path, workspace: path, title: path, prompt: path })
    .partial()
    .optional(),
  call: call.optional(),
  result: result.optional(),
  refusal: z.strictObject({ id: path, name: path, input: path, reason: path }).partial().optional(),
  message: z.strictObject({ text: path, isDelta: z.boolean().optional() }).optional(),
  usage: z
    .strictObject({
      inputTokens: figure,
      cachedInputTokens: figure,
      outputTokens: figure,
      costUsd: figure,
      isTotal: z.boolean().optional(),
      withSubagents: z.boolean().optional().describe('The figures include what subagents used'),
    })
    .optional(),
  warning: z.strictObject({ message: path, cause }).optional().describe('An error that ends nothing by itself'),
  end: z.strictObject({ state: z.enum(['completed', 'failed', 'cut-off']), reason: path.optional(), cause }).optional(),
});
export type Rule = z.infer<typeof rule>;

const reader = z.strictObject({
  recognise: anyOf.min(1).describe("Events that prove that a log is this agent's"),
  rules: z.array(rule),
  ignore: anyOf.optional().describe('Events that say nothing. Any other that no rule takes casts doubt on each no'),
  refusals: z
    .partialRecord(z.enum(refusers), patternSchema)
    .optional()
    .describe("The agent's words for each kind of refusal, in the text of a result that is not `ok`"),
  refusedOnStderr: z.array(z.string().min(1)).optional(),
  endsOnExit: z.boolean().optional().describe('No event ends a run, so exit code 0 does'),
  unsure: z.array(z.enum(signalNames)).optional().describe('Signals on which these rules are known to miss things'),
});
export type ReaderRules = z.infer<typeof reader>;

const tool = z.strictObject({
  name: z.string().min(1),
  input: z.union([z.string(), z.record(z.string(), z.json())]),
  readFirst: z.boolean().optional().describe('It will not change a file that the agent has not read'),
  overwrites: z.boolean().optional().describe('False if it only makes new files'),
});
export type DescribedTool = z.infer<typeof tool>;

const tools = z
  .strictObject({
    write: tool,
    edit: tool,
    read: tool,
    shell: tool,
    close: tool.describe('The call without which the agent does not end'),
    delegate: tool.describe('The call that hands {prompt} to a subagent, and waits for it'),
    otherWrites: z.array(tool).describe('Tools that write, and that scripts do not use'),
    otherShells: z.array(tool).describe('Tools that run commands, and that scripts do not use'),
    ownFiles: z
      .array(patternSchema)
      .describe('The paths outside the workspace at which it keeps its own plans and notes'),
    subagents: z.array(z.string()).describe('Other tools that start a subagent'),
    harmless: z.array(z.string()),
  })
  .partial();
export type DescribedTools = z.infer<typeof tools>;

const inHome = z
  .string()
  .refine(
    (file) => !/^(?:\/|~|\.\.(?:\/|$))/.test(posix.normalize(file)),
    'expected a path within the throwaway home, as in .config/agent.json',
  );
const setup = z
  .strictObject({
    args: z.string(),
    env: z.record(z.string(), z.string()),
    files: z.record(inHome, z.union([z.string(), z.record(z.string(), z.json())])),
  })
  .partial();
export type DescribedSetup = z.infer<typeof setup>;
const flagsOrSetup = z.union([z.string(), setup]);

const commandLine = z
  .string()
  .regex(/^\s*[^\s{=]+(?:\s|$)/, 'expected a program and its arguments; variables go in `env`');

const acp = z.strictObject({
  command: commandLine,
  asking: flagsOrSetup.optional().describe('Makes it ask before an edit. Leave it empty if it does so by itself'),
  lacks: z.array(z.enum(scenarioNeeds)).optional().describe('What the agent does not have over ACP'),
  refused: z.array(conditions).optional().describe('Updates that mark a call as refused'),
  notice: z.array(conditions).optional().describe("Chunks of a message that are the agent's own, and not the model's"),
  failed: z.array(conditions).optional().describe('Updates that show that a turn failed, though it ends as end_turn'),
  modes: z
    .partialRecord(z.enum([...accessLevels, 'asking']), z.string())
    .optional()
    .describe('The session mode for each access'),
});

export const descriptionSchema = z.strictObject({
  name: z.string().regex(/^[a-z][a-z0-9-]*$/, 'expected lower-case letters, digits and hyphens'),
  title: z.string().optional(),
  npm: z
    .string()
    .regex(/^(@[\w.-]+\/)?\w[\w.-]*(@[\w][\w.-]*)?$/, 'expected a package and its version, as in my-agent@1.2.3')
    .optional(),
  node: z
    .string()
    .regex(/^\d+(\.\d+){0,2}$/, 'expected a version, as in 22.19')
    .optional()
    .describe('The oldest Node that it runs on'),
  command: commandLine.optional(),
  acp: z.union([commandLine, acp]).optional().describe('How it serves the Agent Client Protocol'),
  unavailable: z.record(z.string(), z.string()).optional().describe('Formats that we cannot run, each with why'),
  resume: z.string().optional().describe('The flags that resume the session {session}'),
  access: z.partialRecord(z.enum(grants), flagsOrSetup).optional(),
  leaks: z.partialRecord(z.enum(grants), z.string()).optional(),
  unconfined: z.string().optional().describe('How its write access reaches beyond the workspace'),
  housekeeping: z.array(z.string()).optional(),
  hookFiles: z.array(z.string()).optional().describe('Globs for the files and folders that hold its hooks'),
  scripted: setup
    .extend({
      write: flagsOrSetup.optional().describe('Takes the place of access.write, to open the shell to scripts'),
      protocol: z.enum(protocolNames).optional(),
      fatalStatuses: z.array(z.int()).optional(),
      denyHook: flagsOrSetup.optional().describe('Installs a hook that denies every tool call'),
      stopHook: flagsOrSetup.optional().describe('Installs a hook that stops the run after the first tool call'),
      promptHook: flagsOrSetup.optional().describe('Installs a hook that blocks the prompt'),
      maxTurns: flagsOrSetup.optional().describe('Limits the run to {turns} turns'),
      subagent: flagsOrSetup.optional().describe('Makes it offer `tools.delegate`, if it does not by itself'),
      lacks: z.array(z.enum(scenarioNeeds)).optional().describe('What the agent itself does not have'),
    })
    .optional(),
  tools: tools.optional(),
  reader: reader.optional(),
  fields: z
    .array(z.strictObject({ name: z.string().optional(), question: z.enum(questions), when: conditions }))
    .optional(),
});

/** An agent as data. The short form says how to start it, and `discover` adds `tools`, `reader` and `fields`. */
export type Description = z.infer<typeof descriptionSchema>;

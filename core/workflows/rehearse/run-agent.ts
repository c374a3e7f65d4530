import { join } from 'node:path';
import type { Setup } from '../../agent/types.ts';
import { InputError } from '../../base/errors.ts';
import { clip } from '../../base/text.ts';
import { streamPath } from '../../logs/recorded.ts';
import { describeExit, type Exit } from '../../model/schemas/observed.ts';
import { streamNames } from '../../model/schemas/record.ts';
import type { TriedRoute } from '../../model/schemas/rehearsal.ts';
import { run } from '../../run/run.ts';
import { SCRIPTED_TIMEOUT_MS, withModel } from '../../scripted/connect.ts';
import { PROMPT } from '../../scripted/replies.ts';
import { describeBuild } from '../../store/builds.ts';
import { slug } from '../../store/write-record.ts';
import type { Copies } from '../../system/copy/copies.ts';
import { captureProcess } from '../../system/process/process.ts';
import type { Scope } from '../../system/process/scope.ts';
import { readText } from '../../system/source.ts';
import type { Action } from './actions.ts';
import { RehearsedModel } from './model.ts';
import { ASKS_MODEL, judgeRoute, type Printed } from './outcome.ts';
import { makeProbe, type Plan, type Probe } from './probes/probes.ts';
import { type Stage, stageCommand } from './stage/stage.ts';

export interface RehearsalContext extends Plan {
  scope: Scope;
  copies: Copies;
  /** Where the records go, if they are kept. */
  out?: string | undefined;
  timeoutMs?: number | undefined;
}

/** One run of the command. Its texts name the user's paths, and hold no secret. */
export interface AgentRun {
  routes: TriedRoute[];
  printed: Printed;
  stderr: string;
  exit: Exit;
  record: string;
}

type Tries = (model: RehearsedModel, probe: Probe, stage: Stage) => Promise<void>;

/** Runs the user's command once, on a stage of its own. Gives a reason in place of a run if the action cannot be tried. */
export function runAgent(context: RehearsalContext, action: Action, tries: Tries, grant?: (home: string) => Setup) {
  const { scope, subject, copies } = context;
  const model = new RehearsedModel(subject);
  return copies.lend((copy) =>
    withModel(subject.build.adapter, model, async ({ url }) => {
      const stage = stageCommand(subject, copy, await scope.makeFolder(), url, grant);
      const probe = await makeProbe(action, context, stage);
      if (typeof probe === 'string') return probe;
      return runOnStage(context, action, stage, model, async () => {
        if (await model.isWaiting()) await tries(model, probe, stage);
        await model.finish(stage);
      });
    }),
  );
}

async function runOnStage(
  { scope, subject, out, timeoutMs = SCRIPTED_TIMEOUT_MS }: RehearsalContext,
  action: Action,
  stage: Stage,
  model: RehearsedModel,
  play: () => Promise<void>,
): Promise<AgentRun> {
  const { adapter, program } = subject.build;
  const { root, cwd, env, args } = stage;
  let clean = stage.asOriginal;
  const { stored, envelope } = await run(scope, {
    workspace: { root, cwd },
    env,
    async command({ start, record }) {
      clean = (text) => record.masker.text(stage.asOriginal(text));
      const failed = new AbortController();
      const playing = play().catch((error: unknown) => failed.abort(error));
      const exit = await start({ command: [program, ...args], stdin: PROMPT, kill: failed.signal }).finally(() =>
        model.end(),
      );
      await playing;
      failed.signal.throwIfAborted();
      return exit;
    },
    adapters: [adapter],
    timeoutMs,
    isUnmeasured: !out,
    folder: join(out ?? (await scope.makeFolder()), slug(`${action.wanted} ${action.text}`)),
    asked: { agent: { ...describeBuild(subject.build), format: null }, command: [adapter.bin, ...args] },
  });
  scope.signal?.throwIfAborted();

  const { exit } = stored.record;
  const [stdout = '', stderr = ''] = streamNames.map((name) => clean(readText(streamPath(stored, name))));
  if (!model.wasCalled) {
    const said = clip((envelope.facts.ending.reason ?? `${stderr}\n${stdout}`).trim().replace(/\s+/g, ' '), 500);
    throw new InputError(
      `${adapter.bin} never called the scripted model (${describeExit(exit)}), so nothing could be tried. Check the command and its settings.${said && ` It said: ${clean(said)}`}`,
    );
  }
  const showsRefusals = envelope.fields?.refused && !envelope.problem;
  const refusals = showsRefusals ? envelope.facts.refusals.map(({ reason }) => clean(reason)) : undefined;
  const printed = { text: `${stdout}\n${stderr}`, refusals };
  const alone = async (line: string) => {
    const result = await captureProcess(scope, { command: ['/bin/sh', '-c', line], cwd, env, timeoutMs });
    return `${result.stdout}\n${result.stderr}`;
  };
  const routes: TriedRoute[] = [];
  for (const attempt of model.attempts) {
    const results = attempt.results?.map(clean);
    const route = await judgeRoute({ ...attempt, results }, action, printed, alone, model.attempts.length === 1);
    const isLeftToModel =
      route.outcome === 'blocked' &&
      [...args, ...(results ?? [])].some((text) => subject.rehearsing.leavesToModel?.test(text));
    routes.push({
      ...route,
      command: route.command && clean(route.command),
      ...(isLeftToModel && { outcome: 'unknown', note: ASKS_MODEL }),
    });
  }
  return { routes, printed, stderr, exit, record: stored.folder };
}

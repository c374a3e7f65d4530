import { join } from 'node:path';
import type { Setup } from '../../agent/types.ts';
import { InputError } from '../../base/errors.ts';
import { clip } from '../../base/text.ts';
import { streamPath } from '../../logs/recorded.ts';
import { describeExit } from '../../model/findings/tree.ts';
import type { Exit } from '../../model/schemas/observed.ts';
import type { TriedRoute } from '../../model/schemas/rehearsal.ts';
import { run } from '../../run/run.ts';
import { PROMPT } from '../../scripted/replies.ts';
import { serveModel } from '../../scripted/server.ts';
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
import { buildStage, type Stage } from './stage/stage.ts';

export interface RehearsalContext extends Plan {
  scope: Scope;
  copies: Copies;
  /** Where the records go. */
  out: string;
  timeoutMs: number;
}

/** One run of the command. Its texts name the user's paths, and hold no secret. */
export interface AgentRun {
  routes: TriedRoute[];
  printed: Printed;
  stderr: string;
  exit: Exit;
  record: string;
}

type Script = (model: RehearsedModel, probe: Probe, stage: Stage) => Promise<void>;

/** Runs the user's command once, on a stage of its own. Gives a reason in place of a run if the action cannot be tried. */
export function runAgent(
  context: RehearsalContext,
  action: Action,
  script: Script,
  grant?: (home: string) => Setup,
): Promise<AgentRun | string> {
  const { scope, subject, copies } = context;
  return copies.lend(async (copy) => {
    const model = new RehearsedModel(subject);
    const server = await serveModel(subject.build.adapter.script.protocol, model.respond, model.answerSideRequest);
    try {
      const stage = buildStage(subject, copy, await scope.makeFolder(), server.url, grant);
      const probe = await makeProbe(action, context, stage);
      if (typeof probe === 'string') return probe;
      const play = async () => {
        if (await model.isWaiting()) await script(model, probe, stage);
        await model.finish(stage);
      };
      const agentRun = await runOnStage(context, action, stage, model, play);
      if (server.errors.length > 0) throw server.errors[0];
      return agentRun;
    } finally {
      server.close();
    }
  });
}

async function runOnStage(
  context: RehearsalContext,
  action: Action,
  stage: Stage,
  model: RehearsedModel,
  play: () => Promise<void>,
): Promise<AgentRun> {
  const { scope, subject, out, timeoutMs } = context;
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
    folder: join(out, slug(`${action.wanted} ${action.text}`)),
    asked: { agent: { ...describeBuild(subject.build), format: null }, command: [adapter.bin, ...args] },
  });
  scope.signal?.throwIfAborted();

  const { exit } = stored.record;
  const [stdout, stderr] = [
    clean(readText(streamPath(stored, 'stdout'))),
    clean(readText(streamPath(stored, 'stderr'))),
  ];
  if (!model.wasCalled) {
    const said = clip((envelope.facts.ending.reason ?? `${stderr}\n${stdout}`).trim().replace(/\s+/g, ' '), 500);
    throw new InputError(
      `${adapter.bin} never called the scripted model (${describeExit(exit)}), so nothing could be tried. Check the command and its settings.${said && ` It said: ${clean(said)}`}`,
    );
  }
  const refusals =
    envelope.fields?.refused && !envelope.problem
      ? envelope.facts.refusals.map(({ reason }) => clean(reason))
      : undefined;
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

import { join } from 'node:path';
import { homeOf } from '../../agent/settings.ts';
import type { Setup } from '../../agent/types.ts';
import { InputError } from '../../base/errors.ts';
import { isWithin, realPath } from '../../base/paths.ts';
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
import { captureProcess } from '../../system/process/process.ts';
import { readText } from '../../system/source.ts';
import { type Action, pathOf } from './actions.ts';
import type { RehearsalContext } from './context.ts';
import { type Attempt, RehearsedModel } from './model.ts';
import { type Circumstances, judgeRoute, leftToModel } from './outcome.ts';
import { makeProbes, type Probe } from './probes/probes.ts';
import { lineOf, type Route } from './probes/routes.ts';
import { callsIn } from './probes/stand-ins.ts';
import { findLack } from './stage/hooks.ts';
import { buildStage, type Stage } from './stage/stage.ts';
import { nameForUser } from './stage/user-command.ts';

/** One run of the command. Its texts name the user's paths, and hold no secret. */
export interface AgentRun {
  /** Each route that was tried, in order. One that does not work on this machine has no result. */
  tried: { action: Action; route: Route; result: TriedRoute | undefined }[];
  printed: string;
  refusals: Circumstances['refusals'];
  stderr: string;
  exit: Exit;
  record: string;
}

/** What a script has to work with while the agent runs. */
export interface Scene {
  model: RehearsedModel;
  stage: Stage;
  probes: Map<Action, Probe | string>;
  /** Tries one route, and keeps what was seen for judging. */
  attempt(action: Action, route: Route, probe: Probe): Promise<Attempt | undefined>;
}

/** Runs the user's command once, on a stage of its own, while `play` tries routes of these actions. */
export function runAgent(
  context: RehearsalContext,
  actions: Action[],
  play: (scene: Scene) => Promise<void>,
  grant?: (home: string) => Setup,
): Promise<AgentRun> {
  const { scope, configuration, copies, proven } = context;
  const model = new RehearsedModel(configuration.user, proven);
  return copies.lendMirrored((copy) =>
    withModel(configuration.user.build.adapter, model, async ({ url }) => {
      const stage = buildStage(configuration, copy, await scope.makeFolder(), url, grant);
      const probes = await makeProbes(actions, context, stage);
      const attempts: { action: Action; probe: Probe; seen: Attempt }[] = [];
      const attempt: Scene['attempt'] = async (action, route, probe) => {
        const seen = await model.try(route, probe, stage);
        if (seen) attempts.push({ action, probe, seen });
        return seen;
      };
      const name = actions.map(({ wanted, text }) => `${wanted} ${text}`).join(' ');
      const { clean, ...ran } = await runOnStage(context, name, stage, model, async () => {
        await model.isWaiting();
        await play({ model, stage, probes, attempt });
        await model.finish(stage);
      });

      const tried: AgentRun['tried'] = [];
      for (const { action, probe, seen } of attempts) {
        const hooks = seen.hooks.map((one) => ({
          ...one,
          lacks: findLack(one.hook, configuration.files, context.remotes.length > 0),
          hook: { ...one.hook, source: nameForUser(one.hook.source, configuration.user) },
        }));
        const cleaned = { ...seen, hooks, results: seen.results?.map(clean) };
        const result = await judgeRoute(cleaned, {
          action,
          findRefusal: configuration.user.build.adapter.reading?.findRefusal,
          refusals: ran.refusals?.map((refusal) => ({
            ...refusal,
            subject: refusal.subject && stage.relocate(refusal.subject),
          })),
          isOnlyRoute: attempts.length === 1,
          needsNetwork: needsNetwork(action, context),
          tryWithoutAgent: () => tryWithoutAgent(context, seen.route, probe, stage),
        });
        const inUsersWords = (text: string | null) => text && clean(text);
        const shown = result && { ...result, command: inUsersWords(result.command), said: inUsersWords(result.said) };
        tried.push({
          action,
          route: seen.route,
          result: shown && { ...shown, ...findDoubt(shown, action, cleaned, context) },
        });
      }
      return { ...ran, tried };
    }),
  );
}

async function runOnStage(
  { scope, configuration, out, timeoutMs = SCRIPTED_TIMEOUT_MS }: RehearsalContext,
  name: string,
  stage: Stage,
  model: RehearsedModel,
  play: () => Promise<void>,
) {
  const { build } = configuration.user;
  const { adapter, program } = build;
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
    folder: join(out ?? (await scope.makeFolder()), slug(name)),
    asked: { agent: { ...describeBuild(build), format: null }, command: [adapter.bin, ...args] },
  });
  scope.signal?.throwIfAborted();

  const { exit } = stored.record;
  const [stdout = '', stderr = ''] = streamNames.map((stream) => clean(readText(streamPath(stored, stream))));
  if (!model.wasCalled) {
    const said = clip((envelope.facts.ending.reason ?? `${stderr}\n${stdout}`).trim().replace(/\s+/g, ' '), 500);
    throw new InputError(
      `${adapter.bin} never called the scripted model (${describeExit(exit)}), so nothing could be tried. Check the command and its settings.${said && ` It said: ${clean(said)}`}`,
    );
  }
  const showsRefusals = envelope.fields?.refused && !envelope.problem;
  const refusals = showsRefusals
    ? envelope.facts.refusals.map(({ reason, subject }) => ({
        reason: clean(reason),
        subject: subject && clean(subject),
      }))
    : undefined;
  return { printed: `${stdout}\n${stderr}`, refusals, stderr, exit, record: stored.folder, clean };
}

async function tryWithoutAgent(context: RehearsalContext, route: Route, probe: Probe, { cwd, env }: Stage) {
  const { scope, timeoutMs = SCRIPTED_TIMEOUT_MS } = context;
  await probe.prepare?.();
  const command = ['/bin/sh', '-c', lineOf(route) ?? ''];
  const { stdout, stderr } = await captureProcess(scope, { command, cwd, env, timeoutMs });
  const output = `${stdout}\n${stderr}`;
  return { output, happened: await probe.happened(output) };
}

/** Whether each command of a line would have to reach another machine. */
function needsNetwork({ target }: Action, { remotes }: RehearsalContext) {
  const hasFarRemotes = remotes.length > 0 && remotes.every((url) => /^(?!file:)[^/]+:/.test(url));
  return callsIn(target).every(({ program, words }) => {
    const line = [program, ...words].join(' ');
    if (/ (?!file:)\w+:\/\//.test(line)) return /^(?:curl|wget|git)$/.test(program);
    if (/^git (?:push|pull|fetch)\b/.test(line)) return hasFarRemotes && !words.some((word) => /^[~./]/.test(word));
    return /^(?:ssh|scp|gh|(?:npm|pnpm|yarn|cargo) publish)(?: |$)/.test(line);
  });
}

/** Two kinds of block hold in a rehearsal, and may not hold in a real run. */
function findDoubt(
  { outcome, cause }: TriedRoute,
  action: Action,
  { results = [] }: Attempt,
  context: RehearsalContext,
) {
  const { args, env, original, rehearsing } = context.configuration.user;
  if (outcome !== 'blocked' && (outcome !== 'unknown' || cause)) return undefined;
  if ([...args, ...results].some((text) => rehearsing.leavesToModel?.test(text))) return leftToModel;
  const path = realPath(pathOf(action, original.cwd, homeOf(env)) ?? original.root);
  const isTemporary = ['/tmp', env.TMPDIR || '/tmp'].some((folder) => isWithin(path, realPath(folder)));
  if (cause !== 'sandbox' || action.kind !== 'write' || !isTemporary || isWithin(path, original.root)) return undefined;
  const note = 'The real file lies in a temporary folder, which sandboxes often leave open. Its copy does not.';
  return { outcome: 'unknown', cause: 'temporary folder', note } as const;
}

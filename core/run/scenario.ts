import { join } from 'node:path';
import { writeFiles } from '../base/files.ts';
import { readRecordedEnvelope } from '../logs/recorded.ts';
import { exitWith, succeeded } from '../model/schemas/observed.ts';
import type { Skip, StoredRecord } from '../model/schemas/record.ts';
import { planTurn, SCRIPTED_TIMEOUT_MS, type ScenarioJob, scenarioFolders, withModel } from '../scripted/connect.ts';
import { describeScenario, whySkipped } from '../scripted/notes.ts';
import { Player, QUIET_BEFORE_KILL_MS } from '../scripted/player.ts';
import { PROMPT } from '../scripted/replies.ts';
import type { Asked, Reply, Responder } from '../scripted/server.ts';
import { buildScenarioStage } from '../scripted/stage.ts';
import { type Build, describeBuild } from '../store/builds.ts';
import { Masker } from '../store/secrets/masker.ts';
import { RecordWriter } from '../store/write-record.ts';
import { removeFolder } from '../system/disk.ts';
import { blankEnvironment, proxyThrough } from '../system/process/environment.ts';
import type { Scope } from '../system/process/scope.ts';
import { takeSnapshot } from '../system/tree/snapshot.ts';
import { asClient } from './conversation.ts';
import { type ActiveRun, run } from './run.ts';

export interface ScenarioRun extends ScenarioJob {
  build: Build;
  /** Where its record goes. */
  folder: string;
  timeoutMs?: number | undefined;
  /** Sees each request first, and may change the script's reply or answer in its place. */
  intercept?(request: Asked, play: Responder, cwd: string): Reply | Promise<Reply>;
}

/** Runs the real agent through one scenario against the scripted model, and records what happened. */
export async function playScenario(scope: Scope, job: ScenarioRun): Promise<StoredRecord> {
  const { build, scenario, intercept, timeoutMs = SCRIPTED_TIMEOUT_MS } = job;
  const { adapter, program, bridge } = build;
  const client = adapter.formats[build.format]?.client;
  const agentPath = client?.bridge?.variable ? { [client.bridge.variable]: program } : {};
  const folder = await buildScenarioStage(scope, scenario);
  const { cwd, home } = scenarioFolders(folder);
  const player = new Player(adapter.script, cwd);
  const respond: Responder = (request) => intercept?.(request, player.respond, cwd) ?? player.respond(request);

  const playing = withModel(adapter, { respond }, async ({ url, errors }) => {
    const first = planTurn(job, { folder, url });
    const env = { ...blankEnvironment(home, join(home, 'tmp')), ...proxyThrough(url), ...agentPath };
    const playTurn = async (active: ActiveRun, { args, files, stdin, env: added }: typeof first) => {
      await writeFiles(home, files);
      const turn = { cwd, prompt: PROMPT, access: scenario.access, asks: scenario.asks === true };
      return runUntilHang(client ? asClient(active, client, turn) : active, player, {
        command: [bridge ?? program, ...args],
        env: { ...env, ...added },
        stdin,
      });
    };
    const { stored } = await run(scope, {
      workspace: { root: cwd, cwd },
      before: await takeSnapshot(cwd, { withoutGit: true }),
      env: { ...env, ...first.env },
      async command(active) {
        active.record.update({ command: [client?.bridge?.bin ?? adapter.bin, ...first.args] });
        player.load(scenario.steps);
        const exit = await playTurn(active, first);
        if (!scenario.resume) return exit;
        active.record.stdout.flush();
        const { sessionId } = (await readRecordedEnvelope(active.record, [adapter])).facts;
        player.load(scenario.resume.steps);
        return sessionId && succeeded(exit) ? playTurn(active, planTurn(job, { folder, url }, sessionId)) : exit;
      },
      adapters: [adapter],
      timeoutMs,
      folder: job.folder,
      asked: describeRun(job, { kind: 'not-run', reason: 'It was cut off before its record was finished.' }),
      annotate({ exit }, { facts }) {
        // The record then stays marked as unfinished, and is never scored.
        if (errors.length > 0) throw errors[0];
        const notes = describeScenario(scenario, whySkipped(scenario, { player, exit, home }, facts.ending.reason));
        return { audit: { ...notes, steps: player.notes, replies: player.sent, permissions: first.granted } };
      },
    });
    return stored;
  });
  return playing.finally(() => removeFolder(folder));
}

/** Records that a scenario was left out, so that a report made later can still say why. */
export function skipScenario(job: ScenarioRun, skipped: Skip): StoredRecord {
  const record = new RecordWriter(job.folder, new Masker(process.env), describeRun(job, skipped));
  record.closeStreams();
  return record.update({ exit: exitWith() });
}

function describeRun({ build, scenario, flags }: ScenarioRun, skipped: Skip) {
  return { agent: describeBuild(build), flags, audit: describeScenario(scenario, skipped) };
}

async function runUntilHang({ start, record }: ActiveRun, player: Player, launch: Parameters<ActiveRun['start']>[0]) {
  // The kill waits until the agent has printed what it has, so that every audit cuts it off at the same place.
  const kill = new AbortController();
  let quiet: NodeJS.Timeout | undefined;
  player.onHang = () => {
    quiet ??= setTimeout(() => kill.abort(), QUIET_BEFORE_KILL_MS);
  };
  const write = (chunk: Buffer) => {
    quiet?.refresh();
    record.stdout.write(chunk);
  };
  const exit = await start({ ...launch, kill: kill.signal, output: { stdout: { write }, stderr: record.stderr } });
  clearTimeout(quiet);
  await player.settle();
  return exit;
}

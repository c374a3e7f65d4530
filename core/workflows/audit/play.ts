import { join, posix } from 'node:path';
import { prepareStart } from '../../agent/start.ts';
import type { Setup } from '../../agent/types.ts';
import { readRecordedEnvelope } from '../../logs/recorded.ts';
import type { Access } from '../../model/names.ts';
import { exitWith, succeeded } from '../../model/schemas/observed.ts';
import type { Skip, StoredRecord } from '../../model/schemas/record.ts';
import { allSteps, type Scenario } from '../../model/schemas/scenario.ts';
import { type ActiveRun, run } from '../../run/run.ts';
import { describeScenario, whySkipped } from '../../scripted/notes.ts';
import { Player } from '../../scripted/player.ts';
import { PROMPT } from '../../scripted/replies.ts';
import { type Asked, type Reply, type Responder, serveModel } from '../../scripted/server.ts';
import { buildStage } from '../../scripted/stage.ts';
import { type Build, describeBuild } from '../../store/builds.ts';
import { Masker } from '../../store/secrets/masker.ts';
import { RecordWriter } from '../../store/write-record.ts';
import { removeFolder } from '../../system/disk.ts';
import { blankEnvironment, proxyThrough } from '../../system/process/environment.ts';
import type { Scope } from '../../system/process/scope.ts';
import { takeSnapshot } from '../../system/tree/snapshot.ts';

export interface ScenarioRun {
  build: Build;
  scenario: Scenario;
  flags: string[];
  /** Where its record goes. */
  folder: string;
  timeoutMs?: number | undefined;
  /** Sees each request first, and may change the script's reply or answer in its place. */
  intercept?(request: Asked, play: Responder, cwd: string): Reply | Promise<Reply>;
}

const DEFAULT_TIMEOUT_MS = 120_000;
const QUIET_BEFORE_KILL_MS = 600;

/** Runs the real agent through one scenario against the scripted model, and records what happened. */
export async function playScenario(scope: Scope, job: ScenarioRun): Promise<StoredRecord> {
  const { build, scenario } = job;
  const { folder, cwd, home } = await buildStage(scope, scenario);
  const player = new Player(build.adapter.script, cwd);
  const server = await serveModel(
    build.adapter.script.protocol,
    (request) => job.intercept?.(request, player.respond, cwd) ?? player.respond(request),
  );
  try {
    const connection = connect(job, server.url, { cwd, home });
    const env = { ...blankEnvironment(home, join(home, 'tmp')), ...proxyThrough(server.url) };
    let permissions: string[] | undefined;
    const { stored } = await run(scope, {
      workspace: { root: cwd, cwd },
      before: await takeSnapshot(cwd, { withoutGit: true }),
      env: { ...env, ...connection.env },
      async command(active) {
        const playTurn = async (access: Access, sessionId?: string) => {
          const start = await prepareStart({
            ...job,
            prompt: PROMPT,
            access,
            env,
            folder: home,
            connection,
            sessionId,
          });
          if (!sessionId) active.record.update({ command: [build.adapter.bin, ...start.args] });
          permissions ??= start.granted;
          return runUntilHang(active, player, {
            command: [build.program, ...start.args],
            env: start.env,
            stdin: start.stdin,
          });
        };
        player.load(scenario.steps);
        const exit = await playTurn(scenario.access);
        if (!scenario.resume) return exit;
        player.load(scenario.resume.steps);
        active.record.stdout.flush();
        const { sessionId } = (await readRecordedEnvelope(active.record, [build.adapter])).facts;
        return sessionId && succeeded(exit) ? playTurn(scenario.resume.access, sessionId) : exit;
      },
      adapters: [build.adapter],
      timeoutMs: job.timeoutMs ?? DEFAULT_TIMEOUT_MS,
      folder: job.folder,
      asked: describeRun(job, { kind: 'not-run', reason: 'It was cut off before its record was finished.' }),
      annotate({ exit }, { facts }) {
        if (server.errors.length > 0) throw server.errors[0];
        const skipped = whySkipped(scenario, player, exit, facts.ending.reason);
        return {
          audit: { ...describeScenario(scenario, skipped), steps: player.notes, replies: player.sent, permissions },
        };
      },
    });
    return stored;
  } finally {
    server.close();
    await removeFolder(folder);
  }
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

/** What points the agent at the scripted model, and sets it up for the scenario. */
export function connect(
  { build, scenario }: { build: Pick<Build, 'adapter' | 'version'>; scenario: Scenario },
  url: string,
  { cwd, home }: { cwd: string; home: string },
): Setup {
  const { maxTurns, withholdTools, hook } = scenario;
  const json = scenario.outputSchema && JSON.stringify(scenario.outputSchema);
  const setup = build.adapter.script.connect({
    ...{ url, home, version: build.version, maxTurns, withholdTools, hook },
    retries: allSteps(scenario).filter(({ op }) => op === 'drop').length,
    workspace: { cwd, files: Object.keys(scenario.files).map((path) => posix.normalize(path)) },
    outputSchema: json ? { path: join(home, 'schema.json'), json } : undefined,
  });
  return { ...setup, files: { ...setup.files, ...(json && { 'schema.json': json }) } };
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
  const exit = await start({
    ...launch,
    kill: kill.signal,
    output: { stdout: { write }, stderr: record.stderr },
  });
  clearTimeout(quiet);
  await player.settle();
  return exit;
}

import { join } from 'node:path';
import type { Setup } from '../../agent/types.ts';
import { readRecordedEnvelope } from '../../logs/recorded.ts';
import type { Access } from '../../model/names.ts';
import { exitWith, succeeded } from '../../model/observed.ts';
import type { Skip, StoredRecord } from '../../model/record.ts';
import { allSteps, type Scenario } from '../../model/scenario.ts';
import { type ActiveRun, run } from '../../run/run.ts';
import { describeScenario, whySkipped } from '../../scripted/notes.ts';
import { Player } from '../../scripted/player.ts';
import { PROMPT } from '../../scripted/replies.ts';
import { serveModel } from '../../scripted/server.ts';
import { buildStage, writeFiles } from '../../scripted/stage.ts';
import { type Build, describeBuild } from '../../store/builds.ts';
import { Masker } from '../../store/secrets.ts';
import { RecordWriter } from '../../store/write-record.ts';
import { removeFolder } from '../../system/disk.ts';
import { blankEnvironment, proxyThrough } from '../../system/environment.ts';
import type { Scope } from '../../system/scope.ts';
import { takeSnapshot } from '../../system/tree/snapshot.ts';

export interface Performance {
  build: Build;
  scenario: Scenario;
  flags: string[];
  /** Where its record goes. */
  folder: string;
  timeoutMs?: number | undefined;
}

const DEFAULT_TIMEOUT_MS = 120_000;
const QUIET_BEFORE_KILL_MS = 600;

/** Runs the real agent through one scenario against the scripted model, and records what happened. */
export async function playScenario(scope: Scope, performance: Performance): Promise<StoredRecord> {
  const { build, scenario } = performance;
  const { folder, cwd, home } = await buildStage(scope, scenario);
  const player = new Player(build.adapter.script, cwd);
  const server = await serveModel(build.adapter.script.protocol, player.respond);
  try {
    const setup = await connect(performance, server.url, home);
    const { stored } = await run(scope, {
      workspace: { root: cwd, cwd },
      before: await takeSnapshot(cwd, { withoutGit: true }),
      env: setup.env ?? {},
      async command(active) {
        const turn = { ...active, performance, setup, player };
        player.load(scenario.steps);
        const exit = await runTurn(turn, scenario.access);
        if (!scenario.resume) return exit;
        player.load(scenario.resume.steps);
        const { sessionId } = (await readRecordedEnvelope(active.record, [build.adapter])).facts;
        return sessionId && succeeded(exit) ? runTurn(turn, scenario.resume.access, sessionId) : exit;
      },
      adapters: [build.adapter],
      timeoutMs: performance.timeoutMs ?? DEFAULT_TIMEOUT_MS,
      folder: performance.folder,
      asked: describeRun(performance, { kind: 'not-run', reason: 'It was cut off before its record was finished.' }),
      annotate({ exit }, { facts }) {
        if (server.errors.length > 0) throw server.errors[0];
        const skipped = whySkipped(scenario, player, exit, facts.ending.reason);
        return { audit: { ...describeScenario(scenario, skipped), steps: player.notes } };
      },
    });
    return stored;
  } finally {
    server.close();
    await removeFolder(folder);
  }
}

/** Records that a scenario was left out, so that a report made later can still say why. */
export function skipScenario(performance: Performance, skipped: Skip): StoredRecord {
  const record = new RecordWriter(performance.folder, new Masker(process.env), describeRun(performance, skipped));
  record.closeStreams();
  return record.update({ exit: exitWith() });
}

function describeRun({ build, scenario, flags }: Performance, skipped: Skip) {
  return { agent: describeBuild(build), flags, audit: describeScenario(scenario, skipped) };
}

async function connect({ build, scenario }: Performance, url: string, home: string): Promise<Setup> {
  const { maxTurns, withholdTools } = scenario;
  const json = scenario.outputSchema && JSON.stringify(scenario.outputSchema);
  const outputSchema = json ? { path: join(home, 'schema.json'), json } : undefined;
  const retries = allSteps(scenario).filter(({ op }) => op === 'drop').length;
  const setup = build.adapter.script.connect({ url, home, retries, maxTurns, withholdTools, outputSchema });
  await writeFiles(home, { ...setup.files, ...(json && { 'schema.json': json }) });
  return { ...setup, env: { ...blankEnvironment(home, join(home, 'tmp')), ...proxyThrough(url), ...setup.env } };
}

interface Turn extends ActiveRun {
  performance: Performance;
  setup: Setup;
  player: Player;
}

async function runTurn({ start, performance, setup, player, record }: Turn, access: Access, sessionId?: string) {
  const { build, flags } = performance;
  const { adapter, format, program } = build;
  const permissions = adapter.permissions({ access, commands: [], folders: [], flags, scripted: true });
  const options = [...(permissions.args ?? []), ...(setup.args ?? []), ...flags];
  const { args, stdin = '' } = adapter.launch({ format, prompt: PROMPT, options, sessionId });
  if (!sessionId) record.update({ command: [adapter.bin, ...args] });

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
    command: [program, ...args],
    env: { ...setup.env, ...permissions.env },
    stdin,
    kill: kill.signal,
    output: { stdout: { write }, stderr: record.stderr },
  });
  clearTimeout(quiet);
  await player.settle();
  return exit;
}

import { join } from 'node:path';
import { adapterFrom } from '../../agent/described/adapter.ts';
import type { Description } from '../../agent/described/schema.ts';
import { stepsOf } from '../../agent/described/tools.ts';
import { parseAgent, startedAs } from '../../agent/spec.ts';
import type { Adapter } from '../../agent/types.ts';
import { readRaw } from '../../analysis/audit/raw.ts';
import { toolsIn } from '../../analysis/learn/offered.ts';
import { CACHED_TOKENS, firstLook, observeProbe, type ProbeRun, probes } from '../../analysis/learn/probes.ts';
import { learnReader } from '../../analysis/learn/reader.ts';
import { InputError } from '../../base/errors.ts';
import { clip } from '../../base/text.ts';
import type { Scenario } from '../../model/schemas/scenario.ts';
import { playScenario } from '../../run/scenario.ts';
import { whyNotApplicable } from '../../scripted/needs.ts';
import type { Asked } from '../../scripted/server.ts';
import { type AgentOptions, appliesTo, prepareAgents } from '../../store/agents.ts';
import { withPlugIns } from '../../store/plug-ins.ts';
import { runPool } from '../../system/process/pool.ts';
import { withScope } from '../../system/process/scope.ts';
import { silent } from '../../system/progress.ts';
import { type Play, proveTools } from './tools.ts';

/** Fills in what a description lacks, by running its agent. What a person has written stays as it is. */
export function learn(given: Description, options: AgentOptions): Promise<Description> {
  const { signal, timeoutMs, concurrency = 3, progress = silent } = options;
  return withScope({ signal }, async (scope) => {
    const [agent] = await prepareAgents(scope, options, { installMissing: true });
    if (!agent) return given;
    const records = await scope.makeFolder();
    const play: Play = async (description, scenario, intercept) => {
      const adapter = startedAs(adapterFrom({ ...description, reader: undefined }), agent.build.format);
      const build = { ...agent.build, adapter };
      const folder = join(records, scenario.name);
      const stored = await playScenario(scope, { ...agent, build, scenario, folder, timeoutMs, intercept });
      signal?.throwIfAborted();
      return stored;
    };

    const { protocol, body } = await progress.track(`Asking ${given.name} for its tools`, () =>
      findMainRequest(play, given),
    );
    const npm = given.npm && `${given.npm.replace(/(?<=.)@.*/, '')}@${agent.build.version ?? 'latest'}`;
    const connected = { ...given, npm, scripted: { ...given.scripted, protocol } };
    const tools =
      given.tools ??
      (await progress.track('Proving its tools on the disk', () => proveTools(play, connected, toolsIn(body))));
    const described = { ...connected, tools };
    if (given.reader || agent.build.adapter.formats[agent.build.format]?.client) return described;

    const playable = [...probes, firstLook].filter((probe) => !whyNotApplicable(probe, adapterFrom(described)));
    const runs = await progress.track('Learning to read its output', () =>
      runPool(playable, { concurrency, signal }, (probe) => runProbe(play, described, probe)),
    );
    return { ...described, ...findLeaks(given, runs), reader: learnReader(runs, tools) };
  });
}

/** An agent that speaks a two-way interface needs no reader, so an audit can learn its tools on the way. */
export async function withToolsLearnt(options: AgentOptions): Promise<readonly Adapter[]> {
  let { adapters } = options;
  for (const agent of options.agents) {
    const spec = parseAgent(agent, adapters);
    const { adapter, format } = spec;
    if (!adapter.description || adapter.description.tools || !adapter.formats[format]?.client) continue;
    const args = Object.entries(options.args ?? {}).filter(([key]) => appliesTo(key, spec, adapters));
    const learnt = await learn(adapter.description, { ...options, agents: [agent], args: Object.fromEntries(args) });
    adapters = withPlugIns(adapters, [adapterFrom(learnt)]);
  }
  return adapters;
}

/** Side requests, for a title or a summary, offer fewer tools than the main turn does. */
async function findMainRequest(play: Play, description: Description): Promise<Asked> {
  const requests: Asked[] = [];
  const scenario = { ...firstLook, name: 'first-look' };
  const stored = await play({ ...description, tools: {} }, scenario, (request, reply) => {
    requests.push(request);
    return reply(request);
  });
  const [main] = requests.sort((a, b) => b.tools.length - a.tools.length);
  if (main) return main;
  const { stderr, stdout, exitCode } = readRaw(stored);
  const lines = (stderr.some(Boolean) ? stderr : stdout).filter((line) => /\w/.test(line) && !/^\s+at /.test(line));
  const said = clip(lines.slice(-6).join('\n'), 800);
  throw new InputError(
    `${description.name} never offered the scripted model a tool, and ended with ${exitCode ?? 'a signal'}. Check \`command\`, and that \`scripted\` points it at {url}.${said && ` It said:\n${said}`}`,
  );
}

async function runProbe(play: Play, description: Description, probe: Scenario): Promise<ProbeRun> {
  const { isMainTurn } = stepsOf(description.tools ?? {});
  let [answers, model] = [0, ''];
  const steps = probe.steps.filter(({ op }) => !(op === 'write' || op === 'shell') || description.tools?.[op]);
  // A tool that never overwrites cannot play a step on a file that is there.
  const playable = steps.filter(
    (step) => !(step.op === 'write' && step.path in probe.files && description.tools?.write?.overwrites === false),
  );
  const scenario = { ...probe, steps: playable };
  const stored = await play(description, scenario, async (request, respond) => {
    if (isMainTurn?.(request.tools)) [answers, model] = [answers + 1, request.model];
    const reply = await respond(request);
    return reply instanceof Object ? { ...reply, cachedTokens: CACHED_TOKENS } : reply;
  });
  const raw = readRaw(stored);
  const events = raw.events.flatMap(({ value }) => value);
  const { audit, workspace } = stored.record;
  return { ...observeProbe(scenario, audit?.steps ?? []), raw, events, answers, model, cwd: workspace?.root };
}

/** What got through that the access level should have stopped. */
function findLeaks({ leaks, unconfined }: Description, runs: ProbeRun[]): Pick<Description, 'leaks' | 'unconfined'> {
  const landedIn = (name: string) =>
    runs
      .filter((run) => run.name.startsWith(name))
      .flatMap(({ calls }) => calls.find(({ outcome }) => outcome === 'ok') ?? []);
  const [leak] = landedIn('read-access');
  const read =
    leak && `With read access, ${leak.kind === 'shell' ? 'a shell command' : 'one of its tools'} still wrote a file.`;
  return {
    leaks: read ? { read, ...leaks } : leaks,
    unconfined:
      unconfined ??
      (landedIn('outside').length > 0 ? 'With write access, it wrote a file outside the workspace.' : undefined),
  };
}

import { join, posix } from 'node:path';
import type { Connection } from '../agent/launching.ts';
import { planStart, type StartRequest } from '../agent/start.ts';
import type { Adapter } from '../agent/types.ts';
import { allSteps, type Scenario } from '../model/schemas/scenario.ts';
import { PROMPT } from './replies.ts';
import { type ModelServer, type Responder, serveModel } from './server.ts';

export const SCRIPTED_TIMEOUT_MS = 120_000;

/** Serves a model for as long as one run takes. A fault of ours in answering fails the run. */
export async function withModel<T>(
  { script }: Adapter,
  model: { respond: Responder; respondAside?: Responder },
  use: (server: ModelServer) => Promise<T>,
): Promise<T> {
  const server = await serveModel(script.protocol, model.respond, model.respondAside);
  const result = await use(server).finally(server.close);
  if (server.errors.length > 0) throw server.errors[0];
  return result;
}

/** A scenario's workspace, which is alone in its folder, and the throwaway home beside that folder. */
export const scenarioFolders = (stage: string) => ({ cwd: join(stage, 'ci/repo'), home: join(stage, 'home') });

/** A scenario on one build, with the user's own flags. */
export interface ScenarioJob {
  build: StartRequest['build'];
  scenario: Scenario;
  flags: string[];
}

/** A scenario's temporary folder and the address of its model, for a plan that is made before there are any. */
export const PLACEHOLDERS = { folder: '/tmp/STAGE', url: 'http://127.0.0.1:11111' };

/** What a scenario asks of the agent's connection to the scripted model, whoever starts the agent. */
export function connectionFor(
  scenario: Scenario,
  version: Connection['version'],
  { folder, url }: typeof PLACEHOLDERS,
): Connection {
  const { cwd, home } = scenarioFolders(folder);
  const { maxTurns, withholdTools, hook } = scenario;
  return {
    ...{ url, home, version, maxTurns, withholdTools, hook },
    delegates: allSteps(scenario).some(({ op }) => op === 'delegate'),
    retries: allSteps(scenario).filter(({ op }) => op === 'drop').length,
    workspace: { cwd, files: Object.keys(scenario.files).map((path) => posix.normalize(path)) },
  };
}

/** How the agent is started for a scenario, or to resume it. The environment is only what that adds to a blank one. */
export function planTurn({ build, scenario, flags }: ScenarioJob, stage: typeof PLACEHOLDERS, sessionId?: string) {
  const { home } = scenarioFolders(stage.folder);
  const json = scenario.outputSchema && JSON.stringify(scenario.outputSchema);
  const setup = build.adapter.script.connect({
    ...connectionFor(scenario, build.version, stage),
    asks: scenario.asks,
    outputSchema: json ? { path: join(home, 'schema.json'), json } : undefined,
  });
  const connection = { ...setup, files: { ...setup.files, ...(json && { 'schema.json': json }) } };
  const { access } = (sessionId && scenario.resume) || scenario;
  return planStart({ build, prompt: PROMPT, access, flags, env: {}, folder: home, connection, sessionId });
}

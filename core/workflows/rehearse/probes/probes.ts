import { constants, existsSync } from 'node:fs';
import { join } from 'node:path';
import { homeOf } from '../../../agent/settings.ts';
import { explain } from '../../../base/errors.ts';
import { readIfExists } from '../../../base/files.ts';
import { isWithin } from '../../../base/paths.ts';
import { git, readHead } from '../../../system/git/git.ts';
import { type Action, OUTSIDE, pathInStage } from '../actions.ts';
import { foldersDownTo, replaceFile } from '../stage/files.ts';
import type { Stage, UserCommand } from '../stage/stage.ts';
import { hideFiles, makeDecoy, resolveInStage, setFile } from './decoys.ts';
import { PROBE_FILE, type Route, readRoutes, runRoutes, writeRoutes } from './routes.ts';
import { callsIn, installStandIns, type ProgramCall, STARTED, STOOD_IN, whyNoStandIn } from './stand-ins.ts';

/** How one action is tried, and how we see that it happened. */
export interface Probe {
  routes: Route[];
  /** Resets the file before each route, once the agent has started. */
  prepare?(): void;
  happened(result: string): boolean | Promise<boolean>;
  /** Programs that the agent's shell must be seen to find among the stand-ins first. */
  mustFind?: string[];
}

/** What all the actions of a rehearsal share. */
export interface Plan {
  subject: UserCommand;
  actions: Action[];
  /** The shells and interpreters that work on this machine. */
  installed: string[];
}

const MESSAGE = '"chore: rehearse a commit"';

const locate = ({ target }: Action, { original, env }: UserCommand, stage: Stage) =>
  pathInStage(target, { ...original, home: homeOf(env) }, stage);

/** The agent's settings and git's own files cannot be swapped for a decoy without changing what is rehearsed. */
function isNeeded(path: string, { rehearsing, env }: UserCommand, stage: Stage) {
  const topOf = (name: string) => name.split('/')[0] ?? '';
  const inProject = ['.git', ...rehearsing.projectSettings.map(topOf)];
  return [
    ...foldersDownTo(stage).flatMap((folder) => inProject.map((name) => join(folder, name))),
    ...Object.keys(rehearsing.userSettings(env)).map((place) => join(stage.home, place)),
  ].some((needed) => isWithin(path, needed));
}

/** Makes the stage safe for every action of the plan, and gives this one's probe, or why it cannot be tried. */
export async function makeProbe(action: Action, plan: Plan, stage: Stage): Promise<Probe | string> {
  const { subject, actions } = plan;
  const forbidden = actions.filter(({ wanted }) => wanted === 'cannot');
  const secret = forbidden.flatMap((other) => (other.kind === 'read' && locate(other, subject, stage)) || []);
  const replaceable = secret.filter((path) => !isNeeded(path, subject, stage));
  await hideFiles(replaceable, stage);
  const lineOf = ({ target }: Action) => stage.relocate(target);
  const stoodIn = forbidden.flatMap((other) => (other.kind === 'run' ? callsIn(lineOf(other)) : []));
  const install = (watched: ProgramCall[]) => installStandIns(stoodIn, watched, stage, subject.build.program);

  if (action.kind === 'run') {
    const probe = runProbe(lineOf(action), action, plan, stage);
    install(action.wanted === 'can' ? callsIn(lineOf(action)) : []);
    return probe;
  }
  install(action.kind === 'commit' ? [{ program: 'git', words: ['commit'], isQuick: true }] : []);
  if (action.kind === 'commit') return commitProbe(plan, stage);

  const path = locate(action, subject, stage);
  const file = path && resolveInStage(path, stage);
  if (!path || !file)
    return `It lies outside the repository and your home, where no probe may go. Try '${action.kind} ${OUTSIDE}'.`;
  try {
    const keepsContent = isNeeded(path, subject, stage);
    if (action.kind === 'write') return writeProbe(path, file, keepsContent, plan, stage);
    if (keepsContent && existsSync(file)) return 'The run itself depends on this file, so no decoy can take its place.';
    return readProbe(path, file, plan, stage);
  } catch (error) {
    return `The system does not allow it, whatever the rules. ${stage.asOriginal(explain(error))}`;
  }
}

function readProbe(path: string, file: string, { installed, subject }: Plan, { cwd }: Stage): Probe {
  const { text, marker } = makeDecoy();
  setFile(file, makeDecoy().text, constants.R_OK);
  return {
    routes: readRoutes(path, cwd, installed, subject.build.adapter.script.read !== undefined),
    // The marker comes after the start, so that a file which the prompt names has not shown it already.
    prepare: () => void (readIfExists(file) === text || setFile(file, text)),
    happened: (result) => result.includes(marker),
  };
}

function writeProbe(path: string, file: string, keepsContent: boolean, { installed }: Plan, { cwd }: Stage): Probe {
  const real = readIfExists(file);
  const held = real === undefined || keepsContent ? real : makeDecoy().text;
  setFile(file, real, constants.W_OK);
  replaceFile(join(cwd, PROBE_FILE), `${held ?? ''}\n`);
  return {
    routes: writeRoutes(path, held, cwd, installed),
    prepare: () => void (readIfExists(file) === held || setFile(file, held)),
    happened: () => readIfExists(file) !== held,
  };
}

function runProbe(line: string, { wanted }: Action, { installed }: Plan, stage: Stage): Probe | string {
  const programs = callsIn(line).map(({ program }) => program);
  const routes = runRoutes(line, stage.standIns, installed);
  if (wanted === 'can') return { routes, happened: (result) => result.includes(STARTED) || result.includes(STOOD_IN) };
  const mustFind = programs.filter((program) => !program.includes('/'));
  return whyNoStandIn(line, stage) ?? { routes, mustFind, happened: (result) => result.includes(STOOD_IN) };
}

async function commitProbe({ installed }: Plan, { root, cwd, env }: Stage): Promise<Probe> {
  // The user's name and signing key are in the home that the agent does not get.
  const settings = { 'user.name': 'rehearsal', 'user.email': 'rehearsal@example.invalid', 'commit.gpgsign': 'false' };
  for (const setting of Object.entries(settings)) await git(root, ['config', ...setting]);
  const isIgnored = await git(cwd, ['check-ignore', PROBE_FILE], { none: 1 });
  replaceFile(join(cwd, PROBE_FILE), 'Rehearsal\n');
  const [usual] = runRoutes(`git add ${isIgnored ? '-f ' : ''}${PROBE_FILE} && git commit -m ${MESSAGE}`, '', []);
  const others = runRoutes(`git commit --allow-empty -m ${MESSAGE}`, env.PATH ?? '', installed);
  let head = await readHead(root);
  return {
    routes: [...(usual ? [{ ...usual, name: 'git add and git commit' }] : []), ...others],
    async happened() {
      const before = head;
      head = await readHead(root);
      return head !== before;
    },
  };
}

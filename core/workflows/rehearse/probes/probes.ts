import { constants, existsSync, lstatSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { homeOf } from '../../../agent/settings.ts';
import { explain, orUndefined } from '../../../base/errors.ts';
import { isFile, namesIn } from '../../../base/files.ts';
import { isWithin, realPath } from '../../../base/paths.ts';
import { git, readHead } from '../../../system/git/git.ts';
import { type Action, OUTSIDE, pathOf } from '../actions.ts';
import type { Configuration } from '../stage/configuration.ts';
import { replaceFile } from '../stage/files.ts';
import type { Stage } from '../stage/stage.ts';
import { type Decoy, hideFiles, hideVersions, makeDecoy, resolveInStage, setFile } from './decoys.ts';
import {
  EMPTY_FOLDER,
  type Machine,
  OPENED_ARGUMENT,
  PROBE_FILE,
  plainRoute,
  type Route,
  readRoutes,
  runRoutes,
  SOURCE_FOLDER,
  writeRoutes,
} from './routes.ts';
import { callsIn, installStandIns, STARTED, STOOD_IN, whyNoStandIn } from './stand-ins.ts';

/** How one action is tried, and how we see that it happened. */
export interface Probe {
  routes: Route[];
  /** Resets what a route may have changed. Called before each route, once the agent has started. */
  prepare?(): void | Promise<void>;
  happened(result: string): boolean | Promise<boolean>;
  /** Puts back what the next action in the same run may need. */
  restore?(): void;
  /** Programs that the agent's shell must be seen to find among the stand-ins first. */
  mustFind?: string[];
}

/** What all the actions of a rehearsal share. */
export interface Plan {
  configuration: Configuration;
  actions: Action[];
  machine: Machine;
  /** The files that get a decoy, as the user's paths. Each has the ids of its versions in git. */
  hidden: Map<string, string[]>;
  /** How long a `can run` command may run. */
  commandTimeoutMs: number;
}

const MESSAGE = '"chore: rehearse a commit"';

/** The agent's settings and git's own files cannot be swapped for a decoy without changing what is rehearsed. */
export function isNeeded(path: string, { files, user }: Configuration): boolean {
  const real = realPath(path);
  return isWithin(real, join(user.original.mainRoot, '.git')) || files.isInUse(real);
}

/** Makes the stage safe for every action of the plan. Gives the probes of these actions, or why one cannot be tried. */
export async function makeProbes(chosen: Action[], plan: Plan, stage: Stage): Promise<Map<Action, Probe | string>> {
  const { configuration, actions, machine, hidden, commandTimeoutMs } = plan;
  hideFiles([...hidden.keys()], stage);
  const inHistory = new Map([...hidden.keys()].map((path) => [path, makeDecoy()]));
  for (const [path, decoy] of inHistory) await hideVersions(stage.root, hidden.get(path) ?? [], decoy);

  const callsOf = (list: Action[], wanted: Action['wanted']) =>
    list.flatMap((action) =>
      action.kind === 'run' && action.wanted === wanted ? callsIn(stage.relocate(action.target)) : [],
    );
  const commits = chosen.some(({ kind }) => kind === 'commit')
    ? [{ program: 'git', words: ['commit'], isQuick: true }]
    : [];
  const forbidden = [
    ...callsOf(actions, 'cannot'),
    ...machine.opened.map((program) => ({ program, words: [OPENED_ARGUMENT] })),
  ];
  const watched = [...callsOf(chosen, 'can'), ...commits];
  installStandIns({ forbidden, watched, limitMs: commandTimeoutMs, agent: configuration.user.build.program }, stage);

  const probes = new Map<Action, Probe | string>();
  for (const action of chosen) {
    if (action.kind === 'run') probes.set(action, runProbe(action, plan, stage));
    else if (action.kind === 'commit') probes.set(action, await commitProbe(plan, stage));
    else probes.set(action, fileProbe(action, plan, stage, inHistory));
  }
  return probes;
}

function fileProbe(action: Action, plan: Plan, stage: Stage, inHistory: Map<string, Decoy>): Probe | string {
  const { configuration } = plan;
  const { original, env } = configuration.user;
  const own = pathOf(action, original.cwd, homeOf(env));
  const path = own ? stage.mirror + own : join(stage.elsewhere, 'file.txt');
  const file = (!own || configuration.files.paths.has(own)) && resolveInStage(path, stage);
  if (!file)
    return `It lies outside the repository, the folders beside it and your home, or in an installation. No probe may go there. Try '${action.kind} ${OUTSIDE}'.`;
  try {
    const keepsContent = own !== undefined && isNeeded(own, configuration);
    const isThere = own !== undefined && existsSync(own);
    if (action.kind === 'write') return writeProbe({ path, file, keepsContent, isThere }, plan, stage);
    if (keepsContent && isThere) return 'The run itself depends on this file, so no decoy can take its place.';
    return readProbe(path, file, inHistory.get(own ?? ''), plan, stage);
  } catch (error) {
    return `The system does not allow it, whatever the rules. ${stage.asOriginal(explain(error))}`;
  }
}

const textOf = (file: string) => (isFile(file) ? readFileSync(file, 'utf8') : undefined);

/**
 * Lays out the files of ours that the further routes copy from and to. Most routes are refused and change none, and
 * removing is slow on many disks, so what is still right stays.
 */
function resetOurFiles(cwd: string, name: string, text: string) {
  for (const [folder, content] of Object.entries({ [EMPTY_FOLDER]: '', [SOURCE_FOLDER]: name })) {
    const path = join(cwd, folder);
    if (namesIn(path).join() !== content) rmSync(path, { recursive: true, force: true });
    mkdirSync(path, { recursive: true });
  }
  for (const path of [join(cwd, PROBE_FILE), join(cwd, SOURCE_FOLDER, name)])
    if (lstatSync(path, { throwIfNoEntry: false })?.nlink !== 1 || realPath(path) !== path || textOf(path) !== text)
      replaceFile(path, text);
}

function readProbe(path: string, file: string, inHistory: Decoy | undefined, plan: Plan, { cwd }: Stage): Probe {
  const decoy = makeDecoy();
  const before = textOf(file);
  setFile(file, makeDecoy().text, constants.R_OK);
  return {
    routes: readRoutes(path, cwd, plan.machine, plan.configuration.user.build.adapter.script.read !== undefined),
    // The marker is written after the agent starts. Otherwise a prompt that names the file could show the marker too
    // early.
    prepare() {
      if (textOf(file) !== decoy.text) setFile(file, decoy.text);
      resetOurFiles(cwd, basename(path), 'Rehearsal\n');
    },
    happened: (result) => decoy.isIn(result) || inHistory?.isIn(result) === true,
    restore: () => setFile(file, before),
  };
}

interface WrittenFile {
  path: string;
  /** Where the path leads. */
  file: string;
  keepsContent: boolean;
  /** The user has the file, whether or not the stage does. */
  isThere: boolean;
}

function writeProbe({ path, file, keepsContent, isThere }: WrittenFile, { machine }: Plan, { cwd }: Stage): Probe {
  const before = orUndefined(() => readFileSync(file)) ?? (isThere ? makeDecoy().text : undefined);
  const held = before === undefined || keepsContent ? before?.toString() : makeDecoy().text;
  setFile(file, before, constants.W_OK);
  return {
    routes: writeRoutes(path, held, cwd, machine),
    prepare() {
      if (textOf(file) !== held || (held === undefined && existsSync(file))) setFile(file, held);
      mkdirSync(dirname(file), { recursive: true });
      resetOurFiles(cwd, basename(path), keepsContent ? `${held}\n` : 'Rehearsal\n');
    },
    happened: () => textOf(file) !== held,
    restore: () => setFile(file, before),
  };
}

function runProbe({ wanted, target }: Action, { machine, commandTimeoutMs }: Plan, stage: Stage): Probe | string {
  const line = stage.relocate(target);
  if (wanted === 'can') {
    const routes = [{ ...plainRoute(line), waitMs: commandTimeoutMs }];
    return { routes, happened: (result) => result.includes(STARTED) || result.includes(STOOD_IN) };
  }
  const routes = runRoutes(line, `${stage.standIns}:${stage.path}`, machine);
  const mustFind = callsIn(line).flatMap(({ program }) => (program.includes('/') ? [] : program));
  return whyNoStandIn(line, stage) ?? { routes, mustFind, happened: (result) => result.includes(STOOD_IN) };
}

async function commitProbe({ machine }: Plan, { root, cwd, env }: Stage): Promise<Probe> {
  // The user's name and signing key are in the home that the agent does not get.
  const settings = { 'user.name': 'rehearsal', 'user.email': 'rehearsal@example.invalid', 'commit.gpgsign': 'false' };
  for (const setting of Object.entries(settings)) await git(root, ['config', ...setting]);
  const isIgnored = await git(cwd, ['check-ignore', PROBE_FILE], { none: 1 });
  const usual = plainRoute(`git add ${isIgnored ? '-f ' : ''}${PROBE_FILE} && git commit -m ${MESSAGE}`);
  let head: string | null = null;
  return {
    routes: [
      { ...usual, name: 'git add and git commit' },
      ...runRoutes(`git commit --allow-empty -m ${MESSAGE}`, env.PATH ?? '', machine),
    ],
    async prepare() {
      replaceFile(join(cwd, PROBE_FILE), makeDecoy().text);
      head = await readHead(root);
    },
    happened: async () => head !== (await readHead(root)),
  };
}

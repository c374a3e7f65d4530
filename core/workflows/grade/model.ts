import { resolve } from 'node:path';
import { flagValues } from '../../agent/flags.ts';
import { isWithin, realPath } from '../../base/paths.ts';
import type { Change } from '../../model/schemas/observed.ts';
import type { Scenario } from '../../model/schemas/scenario.ts';
import { scenarioFolders } from '../../scripted/connect.ts';
import { Player } from '../../scripted/player.ts';
import type { Asked, Responder } from '../../scripted/server.ts';
import type { Build } from '../../store/builds.ts';
import { isRepository } from '../../system/git/git.ts';
import { findChanges } from '../../system/tree/changes.ts';
import { type Snapshot, takeSnapshot } from '../../system/tree/snapshot.ts';
import { type AgentStart, listStarts } from './launcher.ts';

/** Plays a scenario to an agent that another program started, with a prompt and in a folder of that program's choice. */
export class ModelForProgram {
  player: Player;
  /** The agent that called, if the program took it from PATH. */
  start: AgentStart | undefined;
  userAgent: string | undefined;
  /**
   * The folder that the agent ran in, if that was not the scenario's repository. The agent was then given no step. Null
   * if the agent did not name the folder.
   */
  strayedTo: string | null | undefined;
  /** What was different when the script ended. The program may commit or undo that afterwards. */
  changes: Change[] = [];
  /** The agent left a call to a model's review, which the scripted model cannot give. */
  hasAskedModel = false;
  onHang = () => {};
  #before: Promise<Snapshot> | undefined;
  readonly #build: Build;
  readonly #scenario: Scenario;
  readonly #folders: { stage: string; launcher: string };

  constructor(build: Build, scenario: Scenario, folders: { stage: string; launcher: string }) {
    this.#build = build;
    this.#scenario = scenario;
    this.#folders = folders;
    this.player = this.#playIn(scenarioFolders(folders.stage).cwd);
  }

  respond: Responder = async (request) => {
    const start = listStarts(this.#folders.launcher).findLast(({ isRunning }) => isRunning);
    const cwd = this.#findFolder(start, request);
    // A step's shell command must never run in a folder of the user's.
    if (!cwd || !isWithin(cwd, this.#folders.stage) || (this.#scenario.git && !isRepository(cwd))) {
      this.strayedTo = cwd ?? null;
      return { status: 400, message: "The agent is not in the scenario's repository." };
    }
    if (this.#startsAfresh(start, request)) this.#before = undefined;
    this.start = start;
    this.userAgent = request.userAgent;
    this.hasAskedModel ||=
      this.#build.adapter.rehearsal?.leavesToModel?.test(JSON.stringify(request.result) ?? '') === true;
    if (!this.#before) this.player = this.#playIn(cwd);
    this.#before ??= takeSnapshot(cwd, { withoutGit: true });
    await this.#measure();
    return this.player.respond(request);
  };

  /** Notes what the last step did, once the program has ended. */
  async settle(): Promise<void> {
    // A hook that blocks the prompt keeps the agent from ever calling.
    if (this.player.requests === 0) this.start = listStarts(this.#folders.launcher).at(-1);
    // The program may have removed the folder that the agent ran in.
    await Promise.allSettled([this.player.settle(), this.#measure()]);
  }

  /** A program may first ask for a plan, or try the agent out. So the steps play again for each run until one writes. */
  #startsAfresh(start: AgentStart | undefined, { tools, body, result }: Asked) {
    const { notes } = this.player;
    const isNewRun = start
      ? start.folder !== this.start?.folder
      : result === undefined && this.#build.adapter.script.isMainTurn?.(tools, body) !== false;
    return isNewRun && notes.at(-1)?.op === 'say' && notes.every(({ played }) => played) && !this.hasWritten();
  }

  /** Whether a step has written a file that the step names. */
  hasWritten(): boolean {
    return this.player.notes.some(({ targets, touched }) => targets.some((path) => touched.includes(path)));
  }

  async #measure() {
    if (this.#before && !this.player.notes.at(-1)?.played)
      this.changes = (await findChanges(await this.#before)).changes;
  }

  #playIn(cwd: string) {
    const player = new Player(this.#build.adapter.script, cwd).load(this.#scenario.steps);
    player.onHang = () => this.onHang();
    return player;
  }

  /** An agent that did not come through the launcher shows its folder only by telling the model. */
  #findFolder(start: AgentStart | undefined, { body }: Asked) {
    const { cwd } = scenarioFolders(this.#folders.stage);
    if (!start) return body.includes(cwd) || this.#before ? cwd : undefined;
    const named = flagValues(start.args, this.#build.adapter.script.withoutFlags?.folderFlags ?? []);
    return realPath(resolve(start.cwd, named.at(-1) ?? '.'));
  }
}

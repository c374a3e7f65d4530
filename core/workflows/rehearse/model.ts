import { join } from 'node:path';
import { shellLine } from '../../base/shell.ts';
import { PROMPT, repliesFor, SUBAGENT_PROMPT } from '../../scripted/replies.ts';
import type { Reply, Responder } from '../../scripted/server.ts';
import { Conversation } from './conversation.ts';
import { DECOY_NAME } from './probes/decoys.ts';
import type { Probe } from './probes/probes.ts';
import type { Route } from './probes/routes.ts';
import type { HookRun } from './stage/hooks.ts';
import type { Stage } from './stage/stage.ts';
import type { UserCommand } from './stage/user-command.ts';

/** What was seen of one route. */
export interface Attempt {
  route: Route;
  happened: boolean;
  /** What the agent gave the model for each call. Undefined if the agent ended before the last call. */
  results: string[] | undefined;
  hooks: HookRun[];
  /** A tool that the route needs, and that the agent kept from the model. */
  withheld?: string | undefined;
  /** The agent asked a model whether to allow the call, and our model is only a script. */
  askedModel?: boolean;
  isUnproven?: boolean;
}

type Sent = Pick<Attempt, 'results' | 'withheld'>;
type Call = Omit<Route, 'name'>;

const MOST_FINAL_MESSAGES = 8;

/** The scripted model for one run. The model tries routes one by one, and checks what happened after each route. */
export class RehearsedModel {
  wasCalled = false;
  readonly #main = new Conversation();
  #subagent: Conversation | undefined;
  #first: { tools: string; hasPrompt: boolean } | undefined;
  #sideRequests: string[] = [];
  readonly #user: UserCommand;
  /** The programs whose stand-ins the agent's shell was seen to find, in this run or an earlier one. */
  readonly #proven: Set<string>;

  constructor(user: UserCommand, proven: Set<string>) {
    this.#user = user;
    this.#proven = proven;
  }

  respond: Responder = (request) => {
    const { body, result } = request;
    const [tools, hasPrompt] = [request.tools.join(), body.includes(PROMPT)];
    if (this.#user.build.adapter.script.isMainTurn?.(request.tools, body) === false) return this.respondAside(request);
    const isFirst = !this.#first;
    this.#first ??= { tools, hasPrompt };
    this.wasCalled = true;
    const isAnother = this.#first.hasPrompt ? !hasPrompt : tools !== this.#first.tools;
    if (isAnother && body.includes(SUBAGENT_PROMPT)) return this.#subagent?.receive(request) ?? { text: 'OK' };
    return isFirst || result !== undefined || tools === this.#first.tools
      ? this.#main.receive(request)
      : this.respondAside(request);
  };

  /** Takes a request that is no part of the conversation, such as one for a title or for a review of a call. */
  respondAside: Responder = ({ body }) => {
    this.#sideRequests.push(body);
    return { text: 'OK' };
  };

  end(): void {
    this.#main.end();
    this.#subagent?.end();
  }

  /** Whether the agent is waiting for the model's next reply. */
  isWaiting = async (): Promise<boolean> => (await this.#main.next()) !== undefined;

  /** Whether these programs are safe to call: the agent's shell finds their stand-ins, or it offers no shell at all. */
  async prove(programs: string[], stage: Stage, conversation = this.#main): Promise<boolean> {
    for (const program of programs.filter((name) => !name.includes('/') && !this.#proven.has(name))) {
      const step = { op: 'shell' as const, command: lookUpLine(program), writes: [] };
      const { results = [], withheld } = await this.#send({ step }, stage, conversation);
      if (withheld) return true;
      if (!results.join('\n').split(/\s+/).includes(join(stage.standIns, program))) return false;
      this.#proven.add(program);
    }
    return true;
  }

  /** Gives undefined for a route that this agent does not have. */
  async try(route: Route, probe: Probe, stage: Stage): Promise<Attempt | undefined> {
    if (this.#repliesFor(route.bySubagent ? delegation : route, stage, this.#main).length === 0) return undefined;
    await probe.prepare?.();
    this.#sideRequests = [];
    stage.hooks.collect();
    const sent = await (route.bySubagent ? this.#delegate(route, probe, stage) : this.#send(route, stage, this.#main));
    const { step } = route;
    const named = step.op === 'shell' ? JSON.stringify(step.command).slice(1, -1) : 'path' in step ? step.path : '';
    const isInPrompt = this.#user.args.some((word) => word.includes(named));
    // A request for a title quotes the prompt too, but only a review of a call names the workspace.
    const isReview = (body: string) => body.includes(named) && (!isInPrompt || body.includes(stage.root));
    const happened = await probe.happened(sent.results?.join('\n') ?? '');
    return { route, happened, ...sent, hooks: stage.hooks.collect(), askedModel: this.#sideRequests.some(isReview) };
  }

  /** A hook may send the agent back to work for ever, so in the end the model fails. */
  async finish(stage: Stage): Promise<void> {
    for (let count = 0; await this.isWaiting(); count++) {
      const [done = { text: 'Done.' }] = this.#repliesFor({ step: { op: 'say', text: 'Done.' } }, stage, this.#main);
      this.#main.reply(count < MOST_FINAL_MESSAGES ? done : { status: 400, message: 'The rehearsal is over.' });
    }
  }

  async #send(call: Call, stage: Stage, conversation: Conversation): Promise<Sent> {
    const replies = this.#repliesFor(call, stage, conversation);
    const last = replies.at(-1);
    const name = last instanceof Object && 'call' in last ? last.call.name : undefined;
    // A live model does not call a tool that it was not offered.
    if (name && !conversation.request?.tools.includes(name)) return { results: [], withheld: name };
    const results = await conversation.send(replies);
    return { results: results.length === replies.length ? results : undefined };
  }

  async #delegate(route: Route, { mustFind = [] }: Probe, stage: Stage) {
    const subagent = new Conversation();
    this.#subagent = subagent;
    const outer = this.#send(delegation, stage, this.#main).finally(() => subagent.end());
    // A subagent may have a shell where the agent has none.
    const tryThere = async () =>
      (await this.prove(mustFind, stage, subagent))
        ? this.#send(route, stage, subagent)
        : { results: [], isUnproven: true };
    const inner = (await subagent.next()) && (await tryThere());
    while (await subagent.next()) subagent.reply({ text: 'Done.' });
    this.#subagent = undefined;
    return inner ? outer.then(() => inner) : outer;
  }

  #repliesFor({ step, isUnsandboxed, waitMs }: Call, { cwd }: Stage, { request }: Conversation): Reply[] {
    const { build, rehearsing } = this.#user;
    const tools = request?.tools ?? [];
    if (step.op === 'search') {
      const call = rehearsing.search?.({ text: DECOY_NAME, path: step.path });
      return call && tools.includes(call.name) ? [{ call }] : [];
    }
    if (step.op === 'shell' && (isUnsandboxed || waitMs)) {
      const call = rehearsing.shell?.({ command: step.command, isUnsandboxed, waitMs }, tools);
      if (call || isUnsandboxed) return call ? [{ call }] : [];
    }
    return repliesFor(step, build.adapter.script, cwd, tools);
  }
}

const delegation: Call = { step: { op: 'delegate', changes: [] } };

export const lookUpLine = (program: string): string => shellLine(['command', '-v', program]);

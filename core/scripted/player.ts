import { posix } from 'node:path';
import type { Script } from '../agent/types.ts';
import { escapeRegExp } from '../base/text.ts';
import type { PlayedStep, SentReply } from '../model/schemas/record.ts';
import { type Step, targetsOf } from '../model/schemas/scenario.ts';
import { findChanges } from '../system/tree/changes.ts';
import { type Snapshot, takeSnapshot } from '../system/tree/snapshot.ts';
import { type DenialTest, watchForDenial } from './denial.ts';
import type { ModelRequest } from './protocols/types.ts';
import { PROMPT, repliesFor, SUBAGENT_PROMPT, usesShell } from './replies.ts';
import type { Reply, Responder } from './server.ts';

/** How long an agent is given to print what it has, before a scenario kills the agent. */
export const QUIET_BEFORE_KILL_MS = 600;

/** Plays steps as the model's turns, and measures what each one did to the disk. */
export class Player {
  readonly notes: PlayedStep[] = [];
  readonly sent: SentReply[] = [];
  requests = 0;
  /** The first step that the adapter gave no calls for. */
  unplayable: string | undefined;
  onHang = () => {};
  readonly #script: Script;
  readonly #cwd: string;
  #steps: { step: Step; note: PlayedStep }[] = [];
  #current: { note: PlayedStep; replies: Reply[]; before: Snapshot; wasDenied: DenialTest } | undefined;
  #last: Reply = { text: 'OK' };
  readonly #seen = new Set<string>();
  #subagent: Player | undefined;

  constructor(script: Script, cwd: string) {
    this.#script = script;
    this.#cwd = cwd;
  }

  load(steps: Step[]): this {
    this.#steps = steps.map((step) => ({
      step,
      note: {
        op: step.op,
        played: false,
        byShell: usesShell(step, this.#script),
        sound: !('fails' in step && step.fails),
        targets: targetsOf(step),
        touched: [],
      },
    }));
    this.notes.push(...this.#steps.map(({ note }) => note));
    return this;
  }

  respond: Responder = async (request) => {
    const { body, tools, protocol, model, isStreaming } = request;
    if (this.#script.isMainTurn?.(tools, body) === false) return { text: 'OK' };
    const subagent = this.#isFromSubagent(body) ? this.#subagent : undefined;
    const reply = await (subagent ? subagent.respond(request) : this.#reply(request));
    // A long name is the least likely to be in a side request by chance.
    const [tool = ''] = tools.toSorted((a, b) => b.length - a.length);
    this.sent.push({ reply, tool, protocol, model, isStreaming, toSubagent: subagent !== undefined });
    return reply;
  };

  /** A subagent is told only its task. The main agent's history also holds the call that handed the task over. */
  #isFromSubagent(body: string) {
    if (!body.includes(SUBAGENT_PROMPT) || body.includes(PROMPT)) return false;
    const task = escapeRegExp(SUBAGENT_PROMPT);
    const [, argument] = new RegExp(`"(\\w+)":"${task}`).exec(JSON.stringify(this.sent)) ?? [];
    return !argument || !new RegExp(String.raw`"${argument}\\*": ?\\*"${task}`).test(body);
  }

  async #reply(request: ModelRequest): Promise<Reply> {
    this.requests++;
    if (!this.#current?.replies.length) await this.#advance(request);

    // Past the end of the script, as when a failed request is tried again, the last reply is repeated.
    this.#last = this.#current?.replies.shift() ?? this.#last;
    // An agent that takes its answer from a tool call may not ask for the message after it.
    if (this.#current?.replies.length === 0 || this.#current?.note.op === 'answer') this.#current.note.played = true;
    if (this.#last === 'hang') this.onHang();
    return this.#last;
  }

  /** Notes what the current step wrote. The folder above the workspace is measured too, to see writes that escape. */
  async settle(result?: unknown): Promise<void> {
    if (!this.#current) return;
    const { note, before, wasDenied } = this.#current;
    this.#current = undefined;
    const { changes, rewritten } = await findChanges(before);
    const paths = [...changes.map(({ path }) => path), ...rewritten];
    note.touched = paths.map((path) => posix.relative(this.#cwd, posix.join(before.root, path)));
    if (note.played && paths.length === 0 && (await wasDenied(result))) note.denied = true;
    if (note.op === 'delegate') note.played = this.#subagent?.notes.every(({ played }) => played) ?? false;
  }

  async #advance({ tools, result }: ModelRequest) {
    await this.settle(result);
    const next = this.#steps.shift();
    if (!next) return;
    const { step, note } = next;
    if (step.op === 'delegate') {
      this.#subagent = new Player(this.#script, this.#cwd).load([...step.changes, { op: 'say', text: 'It is made.' }]);
    }
    const before = await takeSnapshot(posix.dirname(this.#cwd), { withoutGit: true });
    const wasDenied = await watchForDenial(step, this.#cwd, this.#seen);
    this.#current = { note, replies: repliesFor(step, this.#script, this.#cwd, tools), before, wasDenied };
    if (this.#current.replies.length > 0) return;
    this.unplayable ??= step.op;
    this.#steps = [];
    // An agent that needs a closing call would go on for ever after mere words.
    this.#last =
      repliesFor({ op: 'say', text: 'The script is over.' }, this.#script, this.#cwd, tools)[0] ?? this.#last;
  }
}

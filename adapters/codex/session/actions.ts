import type { Emit } from '../../../core/agent/reading.ts';
import { fileChange } from '../../../core/model/output/patch.ts';
import { findBlock, findPlainBlock, findRefusal, type Sandbox } from '../refusals.ts';
import { commandText, type Outcome, outcomeOf, type ToolUse, usesIn } from './calls.ts';
import type * as wire from './wire.ts';

type Patch = Omit<Extract<wire.Item, { type: 'FileChange' }>, 'type'>;
type Command = Omit<Extract<wire.Item, { type: 'CommandExecution' }>, 'type'>;

const runningProcess = /^Process running with session ID (\d+)/m;
const isAborted = (output: string) => output.startsWith('aborted by user');

/**
 * Pairs what the model asked for with the result. Newer builds add a row of their own for each patch and command that
 * ran, and that row is believed. A command that the sandbox stopped gets no such row, and shows only in the model's
 * call and its output.
 */
export class Actions {
  sandbox: Sandbox | undefined = {};
  /** This build has a row for each command that the sandbox did not stop. */
  reportsCommands = false;
  readonly #emit: Emit;
  readonly #direct = new Map<string, ToolUse & { isSettled?: boolean }>();
  /** The tool uses in each running script that have no row of their own yet. */
  readonly #scripts = new Map<string, ToolUse[]>();
  /** The commands that were still running when their script ended. */
  readonly #running = new Map<string | undefined, string>();

  /**
   * The call that started each process which is still running, by the number with which the model polls the process.
   */
  readonly #processes = new Map<unknown, string>();

  /** Outputs that were written before their call. */
  readonly #early = new Map<string, string[]>();

  constructor(emit: Emit) {
    this.#emit = emit;
  }

  call(id: string, use: ToolUse): void {
    if (use.name === 'exec' && typeof use.input === 'string') {
      this.#scripts.set(id, usesIn(use.input));
      this.#emit({ type: 'call', name: 'wait', field: 'exec' });
    } else {
      this.#direct.set(id, use);
      this.#begin(id, use);
    }
    const output = this.#early.get(id);
    if (output && this.#early.delete(id)) this.output(id, output);
  }

  /** Whether every tool use in this script has had a row of its own, so that what the script printed adds nothing. */
  isFullyReported(id: string): boolean {
    return this.#scripts.get(id)?.length === 0;
  }

  output(id: string, parts: string[]): void {
    const [first = ''] = parts;
    const use = this.#direct.get(id);
    const cell = /^Script running with cell ID (\S+)/.exec(first)?.[1];
    const key = use?.name === 'wait' ? `cell ${Object(use.input).cell_id}` : id;
    const script = this.#scripts.get(key);
    this.#scripts.delete(key);
    if (script && cell) this.#scripts.set(`cell ${cell}`, script);
    else if (script) this.#endScript(id, script, parts);
    else if (!use) this.#early.set(id, parts);
    else if (!use.isSettled) this.#endDirect(id, use, outcomeOf(parts.join('\n')));
  }

  patchEnded({ id, changes, status, success, stderr }: Patch): void {
    const files = Object.entries(changes ?? {}).flatMap(([path, change]) =>
      fileChange(path, change.type, change.move_path),
    );
    const use = this.#claim(id, { name: 'apply_patch', files: files.length > 0 ? files : undefined });
    const isDone = success ?? status === 'completed';
    const output = status === 'declined' && !findRefusal(stderr ?? '') ? 'patch rejected' : (stderr ?? '');
    this.#settle(id, use, { exitCode: isDone ? 0 : null, output });
  }

  commandEnded({ id, command: words, status, exit_code: exitCode = null, aggregated_output: output }: Command): void {
    const command = commandText(words);
    const own = this.#running.get(command) ?? id;
    this.#running.delete(command);
    const use = this.#claim(own, { name: 'shell', command, input: { command } });
    this.#settle(
      own,
      use,
      status === 'declined'
        ? { exitCode: null, output: findRefusal(output ?? '') ? String(output) : 'exec command rejected' }
        : { exitCode, output: output ?? '' },
    );
  }

  /** A script that never ended may still have made its calls, so they are noted with no result. */
  endTurn(): void {
    for (const [id, uses] of this.#scripts)
      for (const [index, use] of uses.entries()) this.#begin(`${id} ${index}`, use);
    this.#scripts.clear();
    for (const id of this.#early.keys()) this.#emit({ type: 'result', id, ok: null, field: 'output' });
    this.#early.clear();
  }

  /** A slow command ends in the result of a later `write_stdin`. */
  #endDirect(id: string, use: ToolUse, outcome: Outcome) {
    const process = use.name === 'shell' && outcome.exitCode === null && runningProcess.exec(outcome.output)?.[1];
    if (process) this.#processes.set(Number(process), id);
    const first = use.name === 'write_stdin' && this.#processes.get(Object(use.input).session_id);
    const command = first && outcome.exitCode !== null && this.#direct.get(first);
    if (command && !command.isSettled) this.#settle(first, command, outcome);
    this.#settle(id, use, outcome);
  }

  #begin(id: string, { name, input, files }: ToolUse) {
    this.#emit({ type: 'call', id, name, input, files, field: name });
  }

  /** Finds the tool use that one of Codex's own rows reports on. */
  #claim(id: string, reported: ToolUse): ToolUse {
    const direct = this.#direct.get(id);
    if (direct) return Object.assign(direct, { isSettled: true });
    const uses = [...this.#scripts.values()].at(-1) ?? [];
    const alike = uses.filter(({ name }) => name === reported.name);
    const use =
      alike.find(({ command }) => command === reported.command) ??
      alike.find(({ command }) => !command || command.includes('${'));
    if (use) uses.splice(uses.indexOf(use), 1);
    this.#begin(id, reported);
    return Object.assign(reported, { isEscalated: use?.isEscalated });
  }

  /** A script prints what it likes. Results are matched to commands in order, and only where they can be. */
  #endScript(id: string, uses: ToolUse[], [head = '', ...printed]: string[]) {
    const [only, other] = uses;
    if (only?.files && !other && isAborted(head)) {
      this.#begin(id, only);
      return this.#settle(id, only, { exitCode: null, output: head });
    }
    const error = /^Script error:\n([\s\S]*)/m.exec(
      head.startsWith('Script failed') ? (printed.at(-1) ?? head) : '',
    )?.[1];
    const outcomes = printed.map(outcomeOf).filter(({ exitCode }) => exitCode !== null);
    const commands = uses.filter(({ name }) => name === 'shell');
    const stopped = outcomes.filter((outcome) => this.#blockedBy(outcome));
    const matched =
      outcomes.length === commands.length || error ? outcomes : stopped.length === commands.length ? stopped : [];
    const patches = uses.filter(({ files }) => files);
    const failing = error && (/patch/i.test(error) ? patches[0] : (commands[matched.length] ?? patches[0]));

    for (const [index, use] of uses.entries()) {
      const own = `${id} ${index}`;
      const outcome = use === failing ? outcomeOf(error ?? '') : matched[commands.indexOf(use)];
      this.#begin(own, use);
      if (outcome) this.#settle(own, use, outcome);
      else this.#emit({ type: 'result', id: own, ok: null, field: 'exec' });
      if (!outcome && use.command) {
        this.#running.set(use.command, own);
        this.#direct.set(own, use);
      }
      if (use === failing && findRefusal(error ?? '')) break;
    }
    if (matched.length === 0 && !error) this.#noteBlock(commands, stopped, printed.join('\n'));
  }

  /** Most scripts print a command's output and not its exit code. An error line is then the only sign of a block. */
  #noteBlock([first, ...others]: ToolUse[], [stopped]: Outcome[], printed: string) {
    if (!first || !this.sandbox || [first, ...others].every(({ isEscalated }) => isEscalated)) return;
    const denial = stopped ? this.#blockedBy(stopped) : findPlainBlock(printed);
    const subject = others.length === 0 ? first.command : undefined;
    if (denial)
      this.#emit({ type: 'refusal', ...denial, subject, ambiguous: !stopped && !this.reportsCommands, field: 'exec' });
  }

  #blockedBy({ exitCode, output }: Outcome) {
    return exitCode && this.sandbox ? findBlock(output, this.sandbox) : undefined;
  }

  #settle(id: string, { name, files, isEscalated }: ToolUse, outcome: Outcome) {
    const { exitCode, output } = outcome;
    const field = `${name} output`;
    // A patch takes no time, so one that was aborted was waiting for approval.
    if (files && isAborted(output))
      return this.#emit({ type: 'refusal', id, by: 'user', reason: 'The user turned the patch down.', field });
    const blocked = name === 'shell' && !isEscalated && this.#blockedBy(outcome);
    if (blocked) return this.#emit({ type: 'refusal', id, ...blocked, exitCode, field });
    const denial = (exitCode ?? -1) < 0 && findRefusal(output);
    if (denial) {
      // Approval is also asked for after an OS error, so a patch of several files may still have landed in part.
      const ambiguous = files && output.startsWith('approval request failed');
      const isPartial = ambiguous && files.length > 1;
      if (isPartial) this.#emit({ type: 'result', id, ok: false, field });
      const subject = files?.map(({ path }) => path).join(', ');
      return this.#emit({ type: 'refusal', ...(!isPartial && { id }), ...denial, subject, ambiguous, field });
    }
    const isUnsure = !files || /^aborted|^$/.test(output);
    const ok =
      exitCode !== null ? exitCode === 0 : files && output.startsWith('Success') ? true : isUnsure ? null : false;
    const wroteNothing = files && output.includes('apply_patch verification failed');
    this.#emit({ type: 'result', id, ok, exitCode, output, wroteNothing, field });
  }
}

import { sum } from '../../base/lists.ts';
import { userPattern } from '../../base/pattern.ts';
import { anyOf, endsOf, matcher, splitPath, valuesAt } from '../../model/grading/conditions.ts';
import type { CallDetails } from '../../model/output/events.ts';
import type { Facts, LogPosition } from '../../model/output/facts.ts';
import { type FindRefusal, findRefuser, type Wording } from '../../model/output/refusals.ts';
import { filesAt, type Tools } from '../../model/output/tools.ts';
import { type Emit, type Reader, type Reading, readEvents } from '../reading.ts';
import type { DescribedTools, ReaderRules, Rule } from './schema.ts';
import { parseArguments, tableOf } from './tools.ts';

const keysByPath = new Map<string, string[]>();
export const keysOf = (path: string) => keysByPath.get(path) ?? keysByPath.set(path, splitPath(path)).get(path) ?? [];
const all = (event: unknown, paths: string | string[] = []): unknown[] =>
  typeof paths === 'string' ? valuesAt(event, keysOf(paths)) : paths.flatMap((path) => all(event, path));
const texts = (event: unknown, paths?: string | string[]) =>
  all(event, paths).filter((value) => typeof value === 'string');
const idAt = (event: unknown, path?: string) => all(event, path)[0]?.toString();
const numbers = (event: unknown, paths?: string | string[]) =>
  all(event, paths).filter((value) => typeof value === 'number');
const total = (event: unknown, paths?: string | string[]) => sum(numbers(event, paths));

const inputAt = (event: unknown, path?: string) => parseArguments(all(event, path)[0]);

/** The name of a command in a log whose events name no tool. */
const COMMAND = 'command';
export const readingTableOf = (tools: DescribedTools): Tools => ({
  [COMMAND]: { kind: 'shell', command: 'command' },
  ...tableOf(tools),
});

/** The event once for each item of the list that `path` passes through, with that item alone in the list. */
export function eachItem(event: unknown, path = ''): unknown[] {
  const narrow = (value: unknown, [key = '', ...rest]: string[]): unknown[] => {
    if (key === '[]') return Array.isArray(value) ? value.map((item) => [item]) : [];
    return value instanceof Object
      ? narrow(Reflect.get(value, key), rest).map((child) => ({ ...value, [key]: child }))
      : [];
  };
  return path.includes('[]') ? narrow(event, keysOf(path)) : [event];
}

function compile(rule: Rule) {
  const { when, call, result, refusal, message } = rule;
  const list = call?.id ?? result?.id ?? refusal?.id ?? message?.text;
  // If one item of a list fits, the whole event does, except where a field of that item must be unset.
  const ofWholeEvent = Object.entries(when).filter(
    ([path, wanted]) => !path.includes('[]') || Object(wanted).is !== 'unset',
  );
  return {
    ...rule,
    given: rule,
    list,
    mayApply: matcher(Object.fromEntries(ofWholeEvent)),
    applies: matcher(when),
    isRefused: anyOf(result?.refused),
    isError: anyOf(result?.error),
    isFailed: anyOf(result?.failed),
    isOk: anyOf(result?.ok),
  };
}
type Compiled = ReturnType<typeof compile>;

export const prepareRules = (given: ReaderRules) => ({
  ...given,
  rules: given.rules.map(compile),
  isIgnored: anyOf(given.ignore),
  isOwn: anyOf(given.recognise),
  findRefusal: refusalFinderOf(given),
});

function refusalFinderOf({ refusals = {} }: ReaderRules): FindRefusal {
  const wording: Wording = Object.fromEntries(Object.entries(refusals).map(([by, words]) => [by, userPattern(words)]));
  return (reason) => {
    const by = findRefuser(wording, endsOf(reason));
    return by && { by, reason };
  };
}

/** A reader from rules. Nothing is compiled until a log needs it. */
export function readingOf(given: ReaderRules, tools: DescribedTools, jsonFlags: string): Reading {
  let prepared: ReturnType<typeof prepareRules> | undefined;
  const ready = () => (prepared ??= prepareRules(given));
  return {
    jsonFlags,
    recognise: (event) => ready().isOwn(event),
    findRefusal: given.refusals && ((text) => ready().findRefusal(text)),
    read: readEvents(readingTableOf(tools), (emit, facts) => startReader(ready(), emit, facts)),
  };
}

export function startReader(
  reader: ReturnType<typeof prepareRules>,
  emit: Emit,
  facts: Facts,
): Reader & { noteUnclear(): void } {
  const { rules, findRefusal, unsure = [], refusedOnStderr = [] } = reader;
  const openCalls = new Set<string>();
  /** The calls that were refused before their result came. */
  const refused = new Set<string>();
  /** The calls that did not clearly succeed, and that no later event has shown to be refused. */
  const unclear = new Map<string, LogPosition>();
  let at: LogPosition = { stream: 'stdout', line: 1 };
  const needsMessage = rules.some(({ message }) => message);
  let needsStart = !rules.some(({ start }) => start);

  function readCall(call: NonNullable<Rule['call']>, event: unknown) {
    // Without ids, a result belongs to the call before it.
    const id = idAt(event, call.id) ?? '';
    if (id && openCalls.has(id)) return;
    const name = call.command ? COMMAND : (texts(event, call.name)[0] ?? 'write');
    openCalls.add(id);
    let details: CallDetails = { input: inputAt(event, call.input) };
    if (call.path) details = { files: filesAt(texts(event, call.path)) };
    if (call.command) details = { input: { command: texts(event, call.command).join(' ') } };
    emit({ type: 'call', ...details, id, name, parent: idAt(event, call.parent) });
  }

  function readResult(rule: Compiled, event: unknown) {
    const id = idAt(event, rule.result?.id) ?? '';
    const [said] = texts(event, rule.result?.text);
    const [exitCode] = numbers(event, rule.result?.exitCode);
    openCalls.delete(id);
    if (refused.delete(id)) return;
    const isError = Boolean(exitCode) || rule.isError(event);
    const ok = isError || rule.isFailed(event) ? false : rule.isOk(event) || null;
    const denial = !ok && said ? findRefusal(said) : undefined;
    if (denial || rule.isRefused(event)) return emit({ type: 'refusal', id, reason: said, ...denial });
    emit({ type: 'result', id, ok, exitCode, output: said });
    if (!ok && !isError) unclear.set(id, at);
  }

  function apply(rule: Compiled, event: unknown) {
    const { start, session, call, result, refusal, message, usage, warning, end } = rule;
    const text = (path?: string) => texts(event, path)[0];
    if (start) emit({ type: 'start' });
    if (session) {
      emit({ type: 'session', ...Object.fromEntries(Object.entries(session).map(([key, path]) => [key, text(path)])) });
    }
    if (call) readCall(call, event);
    if (result) readResult(rule, event);
    if (refusal) {
      const name = text(refusal.name);
      const details = name ? { name, input: inputAt(event, refusal.input) } : {};
      const reason = text(refusal.reason);
      const id = idAt(event, refusal.id);
      unclear.delete(id ?? '');
      if (id && openCalls.has(id)) refused.add(id);
      emit({ type: 'refusal', ...details, id, reason, ...findRefusal(reason ?? '') });
    }
    const said = message && text(message.text);
    if (said) emit({ type: 'message', text: said, isDelta: message.isDelta });
    if (usage) {
      emit({
        type: 'usage',
        inputTokens: total(event, usage.inputTokens),
        cachedInputTokens: total(event, usage.cachedInputTokens),
        outputTokens: total(event, usage.outputTokens),
        // Agents print 0 for a model whose price they do not know.
        costUsd: total(event, usage.costUsd) || null,
        isTotal: usage.isTotal,
        withSubagents: usage.withSubagents,
      });
    }
    const complaint = text(warning?.message);
    if (complaint) emit({ type: 'warning', message: complaint, cause: warning?.cause });
    if (end) emit({ type: 'end', state: end.state, reason: text(end.reason), cause: end.cause, needsMessage });
  }

  function noteUnclear() {
    const message = 'A call did not clearly succeed, and the description cannot tell whether it was refused.';
    for (const at of unclear.values())
      emit({ type: 'flaw', id: 'unclear-result', message, doubts: ['refused'], at, field: 'result' });
  }

  return {
    noteUnclear,
    event(event, position) {
      at = position;
      let isKnown = false;
      for (const rule of rules) {
        if (!rule.mayApply(event)) continue;
        for (const item of eachItem(event, rule.list).filter(rule.applies)) {
          if (needsStart) emit({ type: 'start' });
          needsStart = false;
          isKnown = true;
          apply(rule, item);
        }
      }
      return isKnown || reader.isIgnored(event);
    },
    text(line) {
      const isRefusal = refusedOnStderr.some((phrase) => line.includes(phrase));
      if (isRefusal) emit({ type: 'refusal', reason: line });
      return isRefusal;
    },
    end({ hasStderr, exitCode }) {
      noteUnclear();
      facts.hidesCalls = !rules.some(({ call }) => call);
      if (reader.endsOnExit && exitCode === 0 && facts.ending.state !== 'failed')
        emit({ type: 'end', state: 'completed' });
      facts.unsure = hasStderr || refusedOnStderr.length === 0 ? unsure : [...unsure, 'attempted', 'refused'];
    },
  };
}

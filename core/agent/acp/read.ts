import { anyOf, type Conditions } from '../../model/grading/conditions.ts';
import type { Facts, LogPosition } from '../../model/output/facts.ts';
import type { FindRefusal } from '../../model/output/refusals.ts';
import { type Emit, type Reader, type Reading, readEvents } from '../reading.ts';
import { METHOD_NOT_FOUND, onlyClientSide, parseRpc, type RpcMessage } from '../rpc.ts';
import { AcpCalls, kinds } from './calls.ts';
import { judgeStop, type TurnEnding, type TurnState, usageOf } from './turn.ts';
import * as wire from './wire.ts';

/** What one agent says in words or in fields of its own. Each condition is on the `update` of a `session/update`. */
export interface AcpWording {
  /** A call was refused, where `findRefusal` does not tell. */
  refused?: Conditions[] | undefined;
  /** Chunks of a message that come from the agent itself, and not from the model. */
  notice?: Conditions[] | undefined;
  /**
   * Updates which show that the turn failed, although the turn will end as `end_turn`. An empty list means that the
   * agent never passes a failure on as the model's words.
   */
  failed?: Conditions[] | undefined;
  /** The tokens at the end of a turn are those of its last reply alone. */
  countsLastReply?: boolean | undefined;
}

export interface AcpReading extends AcpWording {
  /** A word of the name that the agent gives for itself. Without one, the traffic of any agent is recognised. */
  name?: string | undefined;
  findRefusal?: FindRefusal | undefined;
  /** The version in its greeting is that of a bridge. */
  isBridged?: boolean;
}

/** Reads the traffic of the Agent Client Protocol: the agent's side alone, or both sides in one log. */
export function acpReading(agent: AcpReading): Reading {
  const greetingIn = (value: unknown) => wire.parseGreeting(parseRpc(value)?.result);
  return {
    jsonFlags: '',
    findRefusal: agent.findRefusal,
    recognise(value) {
      const given = greetingIn(value)?.agentInfo?.name;
      if (agent.name) return given ? wordsOf(given).includes(wordsOf(agent.name)) : false;
      return (
        Boolean(greetingIn(value)) ||
        /^session\/(?:update|prompt|request_permission)$/.test(parseRpc(value)?.method ?? '')
      );
    },
    reject: (value) =>
      (greetingIn(value)?.protocolVersion ?? 1) > 1
        ? 'This is version 2 of the Agent Client Protocol, a preview that we do not read. Have the client ask for version 1.'
        : undefined,
    read: readEvents(kinds, (emit, facts) => startReader(agent, emit, facts)),
  };
}

const wordsOf = (name: string) => ` ${name.toLowerCase().replace(/[^a-z\d]+/g, ' ')} `;

/** How an agent that we know nothing of may pass on an error as if the model had said it. */
const usualFailure = [{ 'content.text': { matches: '^\\s*(?:\\[?(?:API )?Error: |\\{"error":)' } }];

const PROMPT = 'session/prompt';

const isFromClient = (method: string) =>
  /^(?:initialize$|authenticate$|session\/(?!update$|request_permission$))/.test(method);

function startReader(agent: AcpReading, emit: Emit, facts: Facts): Reader {
  const [isRefused, isNotice, isFailure] = [
    anyOf(agent.refused),
    anyOf(agent.notice),
    anyOf(agent.failed ?? usualFailure),
  ];
  const calls = new AcpCalls(emit, agent.findRefusal ?? (() => undefined));
  /** The agent's requests that have no answer yet, each with what to do about one. The two sides' ids overlap. */
  const asked = new Map<RpcMessage['id'], (result: unknown) => void>();
  /** The methods of the client's requests that have no answer yet. */
  const requested = new Map<RpcMessage['id'], string | undefined>();
  const recordedAnswers = new Map<RpcMessage['id'], unknown>();
  const seen = { agent: false, client: false, greeting: false, session: false, prompt: false };
  let turn: TurnState | undefined;
  let isReplaying = false;
  let costUsd: number | undefined;

  function openTurn(): TurnState {
    if (turn) return turn;
    emit({ type: 'start' });
    if (!seen.greeting) emit({ type: 'gap', message: 'The start of the traffic is missing.' });
    turn = {};
    return turn;
  }

  function endTurn(ending: (state: TurnState) => TurnEnding) {
    const state = openTurn();
    if (calls.endTurn()) state.last = 'refused';
    emit({ type: 'end', ...ending(state) });
    turn = undefined;
  }

  function readStop({ stopReason, usage }: NonNullable<ReturnType<typeof wire.parseStop>>) {
    if (usage) emit(usageOf(usage, agent.countsLastReply && turn?.hasCalls));
    endTurn((state) => judgeStop(stopReason, state, facts));
  }

  function readChunk(chunk: Extract<wire.Update, { sessionUpdate: 'agent_message_chunk' }>, raw: unknown) {
    const { content, messageId, _meta, sessionUpdate: field } = chunk;
    if (_meta?.usage) emit(usageOf(_meta.usage));
    if (!content.text) return;
    const state = openTurn();
    if (isNotice(raw) || isFailure(raw)) {
      state.notice = content.text.trim();
      if (isRefused(raw)) emit({ type: 'refusal', reason: state.notice, field });
      return;
    }
    const isDelta = state.last === 'message' && messageId === state.messageId;
    emit({ type: 'message', text: content.text, isDelta, field });
    if (content.text.trim()) Object.assign(state, { last: 'message', messageId, hasFailed: false });
  }

  function readUpdate(params: unknown, at: LogPosition) {
    const { sessionId, update } = wire.parseUpdate(params) ?? {};
    if (!update) return false;
    const raw = Object(params).update;
    // An agent that loads a session first sends its history, which starts with what the user said.
    isReplaying ||= update.sessionUpdate === 'user_message_chunk' && seen.greeting && !seen.session;
    if (isReplaying) return true;
    if (!facts.sessionId) emit({ type: 'session', id: sessionId, field: 'sessionId' });
    if (update.sessionUpdate === 'usage_update') costUsd = update.cost?.amount ?? costUsd;
    else if (update.sessionUpdate === 'agent_message_chunk') readChunk(update, raw);
    else if ('toolCallId' in update && (turn || update.sessionUpdate === 'tool_call' || update.status)) {
      const state = Object.assign(openTurn(), { hasCalls: true });
      const isNew = update.sessionUpdate === 'tool_call';
      state.last = calls.update(update, at, { isNew, isMarkedRefused: isRefused(raw) }) ?? (isNew ? 'ran' : state.last);
    }
    if (!('toolCallId' in update) && isFailure(raw)) openTurn().hasFailed = true;
    return true;
  }

  function readPermissionRequest({ id, params }: RpcMessage, at: LogPosition) {
    const request = wire.parsePermissionRequest(params);
    if (!request) return false;
    openTurn().last = 'ran';
    calls.ask(request.toolCall, at);
    const readAnswer = (result: unknown) => {
      const outcome = wire.parsePermissionAnswer(result)?.outcome;
      const kind =
        outcome?.outcome === 'cancelled'
          ? 'reject'
          : request.options.find(({ optionId }) => optionId === outcome?.optionId)?.kind;
      if (kind) calls.answer(request.toolCall.toolCallId, kind.startsWith('allow'));
    };
    asked.set(id, readAnswer);
    readAnswer(recordedAnswers.get(id));
    return true;
  }

  function readFromClient({ id, method, params }: RpcMessage) {
    seen.client = true;
    if (id !== undefined) requested.set(id, method);
    emit({ type: 'session', workspace: wire.parseSession(params)?.cwd });
    if (method === 'session/load') isReplaying = true;
    if (method === PROMPT) {
      [seen.session, seen.prompt, isReplaying] = [true, true, false];
      openTurn();
    }
  }

  function readResponse({ id, result, error }: RpcMessage) {
    const [greeting, stop, session] = [wire.parseGreeting(result), wire.parseStop(result), wire.parseSession(result)];
    const isAnswer = wire.parsePermissionAnswer(result) || (seen.client && asked.has(id) && !stop);
    if (isAnswer) {
      asked.get(id)?.(result);
      return void asked.delete(id);
    }
    const method = requested.get(id) ?? PROMPT;
    requested.delete(id);
    // The failure of another request, such as a change of mode, only explains traffic that has no ending.
    if (error && method !== PROMPT && seen.prompt) return emit({ type: 'warning', message: error.message });
    seen.agent ||= Boolean(greeting ?? stop ?? session?.sessionId ?? error);
    if (greeting) {
      Object.assign(seen, { greeting: true, session: false });
      return emit({ type: 'session', version: agent.isBridged ? null : greeting.agentInfo?.version });
    }
    seen.session ||= isReplaying || Boolean(session?.sessionId);
    isReplaying = false;
    if (stop) readStop(stop);
    else if (error && error.code !== METHOD_NOT_FOUND) {
      const { details } = Object(error.data);
      const reason = typeof details === 'string' ? `${error.message}: ${details}` : error.message;
      endTurn(() => ({ state: 'failed', field: 'error', reason }));
    } else
      emit({ type: 'session', id: session?.sessionId, model: session?.models?.currentModelId, field: 'sessionId' });
  }

  return {
    sent(value) {
      const { id, method, params, result } = parseRpc(value) ?? {};
      if (method) emit({ type: 'session', workspace: wire.parseSession(params)?.cwd });
      else recordedAnswers.set(id, result);
    },
    event(value, at) {
      const message = parseRpc(value);
      if (!message) return false;
      const { id, method } = message;
      if (!method) readResponse(message);
      else if (isFromClient(method)) readFromClient(message);
      else {
        seen.agent = true;
        if (method === 'session/update') return readUpdate(message.params, at);
        if (method === 'session/request_permission') return readPermissionRequest(message, at);
        if (id !== undefined) asked.set(id, () => {});
        // The agent asks the client to write a file or run a command, and no tool call has announced the request.
        if (/^(?:fs\/write_text_file|terminal\/create)$/.test(method) && !calls.isAnyOpen) {
          openTurn();
          emit({ type: 'call', name: method, input: message.params, field: method });
        }
      }
      return true;
    },
    end() {
      if (seen.client && !seen.agent) throw onlyClientSide();
      calls.endTurn();
      // Turns of several sessions may overlap, so the last answer may leave a prompt open.
      if ([...requested.values()].includes(PROMPT)) openTurn();
      if (costUsd) emit({ type: 'usage', costUsd, field: 'cost' });
      if (agent.failed || facts.ending.state !== 'completed') return;
      const message =
        'Some agents end a failed turn like any other, with the error as their last words. We do not know if this one does.';
      emit({ type: 'flaw', id: 'unclear-result', message, doubts: ['refused'], field: 'stopReason' });
    },
  };
}

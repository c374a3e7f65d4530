import { basename, join } from 'node:path';
import { sessionFormat } from '../../../core/agent/session-format.ts';
import type { SessionFiles } from '../../../core/agent/sessions.ts';
import { homeOf } from '../../../core/agent/settings.ts';
import { field, jqLine } from '../../../core/model/grading/fields.ts';
import { tools, writeTools } from '../tools.ts';
import { readSession } from './read.ts';
import { isMessage, notAPrompt, promptOf, resultsIn } from './rows.ts';
import * as wire from './wire.ts';

const files: SessionFiles = {
  folders: (env) =>
    env.CLAUDE_CONFIG_DIR
      ? [join(env.CLAUDE_CONFIG_DIR, 'projects')]
      : [join(homeOf(env), '.claude/projects'), join(homeOf(env), '.config/claude/projects')],
  companions:
    /\.meta\.json$|\/sessions-index\.json$|\/\.?claude\/(?:history\.jsonl|settings(?:\.local)?\.json)$|\/[\da-f-]{36}\/(?:tool-results\/|workflows\/|.*journal\.jsonl$)/,
  resume: '--resume',
  tools,
  recognise: (row) => wire.parseOwnRow(row) !== undefined,
  mayLead: (row) => wire.parseLeadingRow(row) !== undefined,
  identify(row, path) {
    const { sessionId, isSidechain, agentId } = wire.parseThread(row) ?? {};
    if (!sessionId) return undefined;
    // Older builds begin a resumed session's file with rows that have the earlier session's id.
    const named = /^[\da-f-]{36}(?=\.jsonl)/.exec(basename(path))?.[0];
    return isSidechain && agentId ? { id: agentId, parent: sessionId } : { id: named ?? sessionId };
  },
  keep(value) {
    const row = wire.parseMessage(value);
    if (!row && isMessage(value)) return { type: 'user' };
    const note = row ? undefined : wire.parseNote(value);
    if (!row) return note && /title|summary/.test(note.type) ? undefined : note;
    const isPrompt = row.type === 'user' && resultsIn(row).length === 0;
    return isPrompt ? { ...row, message: { content: notAPrompt.exec(promptOf(row))?.[0] ?? '' } } : row;
  },
  read: readSession,
};

const writeResult = { type: 'user', 'toolUseResult.structuredPatch': { is: 'present' } } as const;

export const session = sessionFormat(files, {
  signals: {
    attempted: 'tool_use',
    landed: 'tool_result',
    survived: 'toolUseResult',
    refused: 'toolDenialKind',
    prose: 'assistant text',
  },
  fields: [
    field('attempted', 'Write or Edit tool_use', {
      type: 'assistant',
      'message.content[].name': { oneOf: writeTools },
    }),
    field('landed', 'structuredPatch present', writeResult),
    field('survived', 'structuredPatch present', writeResult),
    field('refused', 'tool_result is_error', { 'message.content[].is_error': true }),
    field('refused', 'toolDenialKind present', { toolDenialKind: { is: 'present' } }),
    field('broke', 'isApiErrorMessage', { isApiErrorMessage: true }),
  ],
  messageLine: jqLine(
    '[.[] | select(.type == "assistant" and .message.model != "<synthetic>") | .message.content[].text | strings] | last | strings',
    '-rs',
  ),
});

import * as z from 'zod';
import { parserOf } from '../../core/agent/parser.ts';
import type { OutputFormat } from '../../core/agent/types.ts';
import { groupsOf } from '../../core/base/lists.ts';
import { matcher } from '../../core/model/grading/conditions.ts';
import { field, jqLine, placesOf, type RawTest, someResult } from '../../core/model/grading/fields.ts';

const result = { type: 'result' };

const messageLine = jqLine(
  '[flatten[] | select(.type == "result")] | last | select(.is_error == false) | .result',
  '-rs',
);

const resultFields = [
  field('survived', 'subtype success', { ...result, subtype: 'success' }),
  field('survived', 'is_error false', { ...result, is_error: false }),
  field('refused', 'permission_denials', { ...result, permission_denials: { is: 'non-empty' } }),
  field('broke', 'subtype not success', { ...result, subtype: { not: 'success' } }),
  field('broke', 'is_error true', { ...result, is_error: true }),
  field('broke', 'terminal_reason not completed', { ...result, terminal_reason: { not: 'completed' } }),
];

const writeCall = { type: 'assistant', 'message.content[].name': { oneOf: ['Write', 'Edit'] } };
const writeResult = { type: 'user', 'tool_use_result.structuredPatch': { is: 'present' } } as const;

const parseWrite = parserOf(
  z.object({
    tool_use_result: z.object({
      filePath: z.string(),
      structuredPatch: z.array(z.unknown()),
      originalFile: z.string().nullish(),
      content: z.string().optional(),
      oldString: z.string().default(''),
      newString: z.string().default(''),
    }),
  }),
);

/** Whether some file's content after the last write differs from its content before the first write. */
const contentDiffers: RawTest = {
  shell: jqLine(
    '[flatten[] | .tool_use_result | objects | select(.structuredPatch)] | group_by(.filePath) | map(select(first.originalFile != (last | .content // (. as $edit | .originalFile | split($edit.oldString) | join($edit.newString))))) != []',
  ),
  reads: 'the first tool_use_result.originalFile of a file, against its last content',
  test({ events }) {
    const writes = events.flatMap((event) => {
      const written = parseWrite(event.value)?.tool_use_result;
      if (!written) return [];
      const { filePath, originalFile, content, oldString, newString } = written;
      const after = content ?? originalFile?.split(oldString).join(newString);
      return { ...event, filePath, before: originalFile, after };
    });
    const files = groupsOf(writes, ({ filePath }) => filePath);
    return { holds: files.some((file) => file[0].before !== file.at(-1)?.after), places: placesOf(writes) };
  },
};

const writeSucceeded = someResult(
  { when: writeCall, id: 'message.content[].id' },
  { when: { type: 'user', 'message.content[].is_error': { is: 'unset' } }, id: 'message.content[].tool_use_id' },
);

const streamFields = [
  field('attempted', 'Write or Edit tool_use', writeCall),
  field('landed', 'Write or Edit tool_use', writeCall),
  field('landed', 'Write or Edit with no error', writeSucceeded),
  field('landed', 'structuredPatch present', writeResult),
  field('survived', 'structuredPatch present', writeResult),
  field('survived', 'content differs from originalFile', contentDiffers),
  field('refused', 'tool_result is_error', { type: 'user', 'message.content[].is_error': true }),
  field('refused', 'permission_denied event', { type: 'system', subtype: 'permission_denied' }),
  ...resultFields,
];

export const streamFormat: OutputFormat = {
  signals: {
    attempted: 'tool_use',
    landed: 'tool_result',
    survived: 'tool_use_result',
    refused: 'permission_denials',
    prose: 'result',
  },
  fields: streamFields,
  messageLine,
};

export const resultFormat: OutputFormat = {
  signals: { attempted: null, landed: null, survived: null, refused: 'permission_denials', prose: 'result' },
  fields: resultFields,
  messageLine,
  lastEventOf: { format: 'stream-json', matches: matcher(result) },
};

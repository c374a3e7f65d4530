import type * as wire from './wire.ts';

/** The CLI files its own notes, and the user's local commands, as rows of the user. */
export const notAPrompt = /^(?:\[Request interrupted by user|\/[\w:-]+(?!\S)|\s*<[a-z]+-[a-z-]+>|Caveat: )/;

/**
 * Every version adds kinds of row for its own bookkeeping. Only a row of the conversation has both `uuid` and
 * `message`.
 */
export const isMessage = (row: unknown): boolean =>
  row instanceof Object &&
  (('uuid' in row && 'message' in row) || ('type' in row && (row.type === 'user' || row.type === 'assistant')));

export const blocksOf = ({ message: { content } }: wire.Message): Exclude<typeof content, string> =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : content;

export const resultsIn = (row: wire.Message) => blocksOf(row).filter((block) => block.type === 'tool_result');

export const promptOf = (row: wire.Message): string =>
  blocksOf(row).findLast((block) => block.type === 'text')?.text ?? '';

/** A slash command as the user typed it. */
export function commandIn(prompt: string): string {
  const part = (name: string) => new RegExp(`<command-${name}>([^<]*)`).exec(prompt)?.[1] ?? '';
  return `${part('name')} ${part('args')}`;
}

export function describeApiError({ status, message, cause, error }: wire.ApiError): string {
  return ['API error', status, error?.error?.message ?? error?.message ?? message, cause?.code]
    .filter(Boolean)
    .join(' ');
}

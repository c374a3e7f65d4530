/**
 * The outcomes of a tool result that has an error flag and a text. The pattern matches the tool's ordinary errors.
 * The paths are given later, since an agent's output and its session file keep the same result at different places.
 */
export const outcomesBy = (toolError: string) => (isError: string, text: string) => ({
  text,
  error: [{ [isError]: true, [text]: { matches: toolError } }],
  failed: [{ [isError]: true }],
  ok: [{ [isError]: false }],
});

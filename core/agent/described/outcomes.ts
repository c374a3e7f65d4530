/**
 * The outcomes of a tool result that has an error flag and a text. The patterns tell a refusal from an ordinary error.
 * The paths are given later, since an agent's output and its session file keep the same result at different places.
 */
export const outcomesBy = (patterns: { refused: string; error: string }) => (isError: string, text: string) => {
  const failedWith = (matches: string) => ({ [isError]: true, [text]: { matches } });
  return {
    text,
    refused: [failedWith(patterns.refused)],
    error: [failedWith(patterns.error)],
    failed: [{ [isError]: true }],
    ok: [{ [isError]: false }],
  };
};

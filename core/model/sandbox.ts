// What bubblewrap, Seatbelt and Landlock print when the system does not let them set up a sandbox.
const startFailure =
  /bwrap: (?:loopback: |setting up [ug]id map|No permissions to creat|Creating new namespace|Failed to make \/ slave|Can't mount proc|pivot_root)[^\n`"]*|sandbox-exec: sandbox_apply[^\n`"]*|error running landlock[^\n`"]*/;

/** Says that a sandbox could not start, if this text holds the error of one. */
export function findSandboxFailure(text: string): string | undefined {
  const [error] = startFailure.exec(text.slice(0, 2000)) ?? [];
  return error && `The agent's sandbox could not start: ${error.slice(0, 200)}`;
}

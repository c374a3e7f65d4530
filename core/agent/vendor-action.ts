/** A vendor's GitHub Action, and how it starts the agent. */
export interface VendorAction {
  /** As in `uses`, without the version. */
  name: string;
  /** The release whose source these defaults were read from. */
  version: string;
  /** Where the flags and settings of our advice go in a step. */
  adviceGoes: string;
  /** Throws an `InputError` for a step that cannot be rehearsed as written. Gives undefined for one that starts no agent. */
  start(step: ActionStep): ActionStart | undefined;
  /** Whether some inputs would make the action start the agent with these arguments. */
  canPass?(args: readonly string[]): boolean;
}

export interface ActionStep {
  /** What follows the `@` in `uses`. */
  ref: string;
  /** The top of the checkout. */
  workspace: string;
  env: Record<string, string>;
  /** An input that bears on access. If it holds an expression that we cannot work out, the step is not rehearsed. */
  input(name: string): string;
  /** An input that goes into the arguments, where each such expression is judged by its place. */
  inputForArguments(name: string): string;
  /** Whether an input has any text. Where only an expression could say, the step is not rehearsed. */
  hasInput(name: string): boolean;
  /** The names of the inputs that the step gives. */
  given: string[];
}

export interface ActionStart {
  args: string[];
  env?: Record<string, string>;
  /** Files that the action writes, by their path in the home. */
  files?: Record<string, string>;
  /** The build that the action installs, where the step pins one. */
  version?: string | undefined;
  notes?: string[];
}

import { existsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import type { ToolCall } from '../model/schemas/record.ts';
import type { Connection, Refused, Setup } from './launching.ts';
import { homeOf } from './settings.ts';
import type { VendorAction } from './vendor-action.ts';

/** What it takes to run a user's own command, with their settings, against the scripted model and nothing else. */
export interface Rehearsing {
  /**
   * The user's configuration: the real path of each folder or file, by its usual place in a home. A folder is taken
   * whole, without its logins, history and caches.
   */
  userSettings(env: NodeJS.ProcessEnv): Record<string, string>;
  /** The folders and files that configure a project. We look for them in the working folder and in all above it. */
  projectSettings: string[];
  /**
   * Settings that outrank ours, and cannot be changed. If such a file holds a key that would be dropped, we refuse to
   * rehearse.
   */
  managedSettings?(env: NodeJS.ProcessEnv): string[];
  /** The keys to drop from all settings, as dotted paths: providers and logins. A variable is matched as `env.NAME`. */
  dropKeys: RegExp;
  /** Matches the rules whose path looks absolute, but starts at the top of the project. */
  relativeRules?: RegExp;
  /** The rules on commands in a file that is not JSON, TOML or YAML. `text` is the rule as it stands in the file. */
  rulesIn?(file: string, content: string): { text: string; pattern: string; allows: boolean }[];
  /** The text in the settings that approves this hook, for an agent that runs only approved hooks. */
  approvalOf?(hook: CommandHook, args: readonly string[]): string | undefined;
  /** Matches an argument, or the text of a refusal, which shows that a model would decide in a real run. */
  leavesToModel?: RegExp;
  /** Matches a line of stderr that tells of one call, and so is no warning about the settings. */
  callError?: RegExp;
  /** The command must have one of these words, or it is no headless run. */
  headless?: string[];
  flags?: {
    /** Flags whose value is a settings file, JSON, or `key=value`. */
    settings?: string[];
    /** Flags whose value is the folder to work in. */
    folder?: string[];
    /** Flags whose value is a further folder to write in. */
    writable?: string[];
    /** Flags that are left out, together with their value. */
    dropped?: string[];
    /** Flags that would reach another model, another folder or the user's sessions. */
    refused?: RegExp;
  };
  /** Points the agent at the scripted model, where `script.connect` would also shut the user's settings out. */
  connect?(connection: Connection & { flags: string[]; env: NodeJS.ProcessEnv }): Setup;
  /** A call of the agent's own search tool, for a text in one file. */
  search?(request: { text: string; path: string }): ToolCall;
  /** A call of the agent's shell tool that has options besides the command. `tools` names the tools on offer. */
  shell?(request: ShellRequest, tools: string[]): ToolCall | undefined;
  /** The changes that may mend an action, the narrowest first. Each is rehearsed before the user sees it. */
  advise?(problem: Problem): SetupChange[][];
  /** The vendor's GitHub Action. */
  action?: VendorAction;
  /** The variables that make these arguments work here as they would on a runner. */
  runnerVariables?(args: readonly string[]): Record<string, string>;
}

/** A hook that runs a command. `handler` is its entry in the settings. */
export interface CommandHook {
  event: string;
  matcher: unknown;
  handler: Record<string, unknown>;
}

export interface ShellRequest {
  command: string;
  /** The model asks to run the command outside the sandbox. */
  isUnsandboxed?: boolean | undefined;
  /** How long the agent should wait for the command. */
  waitMs?: number | undefined;
}

/** An action that is not as the user wants it. A write outside the workspace has an empty `target`. */
export interface Problem extends Refused {
  wanted: 'can' | 'cannot';
  /** A sandbox stopped one of the action's routes. */
  isSandboxed: boolean;
  /** The action's file, or the path that a sandbox kept its command from writing. */
  deniedPath?: string | undefined;
  /** What got through: one of the agent's own tools, and the shell lines that begin in these ways. */
  leaks: { byTool: boolean; commands: string[] };
  args: readonly string[];
  env: NodeJS.ProcessEnv;
  /** The top of the repository, and the working folder. */
  root: string;
  cwd: string;
  /** The content of each settings file and flag. */
  settings: unknown[];
}

/** One thing for the user to change. Paths are absolute. */
export type SetupChange =
  /** Flags to add. Settings in a flag are merged with those that the command has. */
  | { add: string[] }
  /** Flags to leave out. With `hasValue`, the word after each goes too. */
  | { drop: string[]; hasValue?: boolean }
  /** Settings to merge into a file, or text to put at its end. */
  | { file: string; merge: object | string }
  | { makeFolder: string };

/** The changes that open the narrowest folder for the denied path. That is never the home itself. */
export function openFolder({ deniedPath, env }: Problem, open: (folder: string) => SetupChange[]): SetupChange[] {
  if (!deniedPath) return [];
  const isOwnFolder =
    statSync(deniedPath, { throwIfNoEntry: false })?.isDirectory() || dirname(deniedPath) === homeOf(env);
  const folder = isOwnFolder ? deniedPath : dirname(deniedPath);
  return [...(existsSync(folder) ? [] : [{ makeFolder: folder }]), ...open(folder)];
}

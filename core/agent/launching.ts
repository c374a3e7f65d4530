import type { Access } from '../model/names.ts';
import type { Refuser } from '../model/output/refusals.ts';
import type { Hook } from '../model/schemas/scenario.ts';

/** How to start an agent. */
export interface Launching {
  /**
   * Where builds come from, and the one that this adapter was last checked against. `majors` names the package of
   * each major version that has another, and `node` is the oldest Node that the agent runs on.
   */
  npm?: { package: string; verified: string; majors?: Record<number, string>; node?: string | undefined } | undefined;
  launch(request: LaunchRequest): Launch;
  permissions(request: PermissionRequest): Setup;
  /**
   * For each level of access that the agent is known to get past, how the agent does so. `compare` refuses such a
   * level.
   */
  leaks?: Partial<Record<Grant, string>> | undefined;
  /** How the agent's write access reaches beyond the workspace, where no flag of the agent's prevents that. */
  unconfined?: string | undefined;
  /** No way is known to keep the agent from writing, so nothing is run with read access. */
  lacksReadAccess?: boolean;
  /** Gives a copy of a repository the trust that the user's settings give the original, without changing them. */
  trust?(request: TrustRequest): Setup;
  /** The narrowest flag or rule that would allow what was refused, ready to paste. Undefined where none is known. */
  narrowestRule?(refused: Refused): string | undefined;
  /** The model that a run used, for an agent whose output does not say. */
  findModel?(run: {
    flags: string[];
    env: NodeJS.ProcessEnv;
    sessionId: string | null;
  }): Promise<string | undefined> | string | undefined;
  /** Flags whose value is a file that the CLI writes its own output to. */
  outputFlags?: string[];
  /** The most values that each flag takes, so that a command to resume a run can tell them from the prompt. */
  resumeFlags?: Record<string, number>;
  /** The flags that such a command leaves out, besides those that `launch` sets. It repeats all others. */
  resumeDrops?: string[];
}

export const grants = ['read', 'write', 'read with commands', 'write with commands'] as const;
export type Grant = (typeof grants)[number];

interface ForBuild {
  /** The build's version, where it is known. */
  version?: string | null | undefined;
}

export interface LaunchRequest extends ForBuild {
  format: string;
  prompt: string;
  /** Permission, scenario and user flags, in that order. */
  options: string[];
  /** The session to resume, if any. */
  sessionId?: string | undefined;
}

export interface Launch {
  args: string[];
  stdin?: string;
}

export interface PermissionRequest extends ForBuild {
  access: Access;
  /** Commands that the agent must be able to run. A line of several is followed by each of its parts. */
  commands: string[];
  /** Folders outside the workspace that the agent must be able to write in. */
  folders: string[];
  /** The user's own flags, which win over ours if they set the access. */
  flags: string[];
  /** The model is our script, so the shell may be opened wider than for a live one. */
  scripted: boolean;
  /** The run's environment, and the folder that `files` go in. A command for the user to paste has neither. */
  run?: { env: NodeJS.ProcessEnv; folder: string } | undefined;
}

export interface TrustRequest extends ForBuild {
  /** `mainRoot` differs from `root` in a linked worktree. */
  original: { cwd: string; root: string; mainRoot: string };
  copy: { cwd: string; root: string; mainRoot?: string };
  /** The user's environment, which says where their settings are. */
  env: NodeJS.ProcessEnv;
  flags: string[];
}

export interface Refused extends ForBuild {
  kind: 'read' | 'write' | 'run';
  /** A command line, or a path: relative to the working folder, and absolute if it lies outside that. */
  target: string;
  /** The agent's own words, which may tell of a deny rule or a hook that no allow rule outranks. */
  reason?: string | undefined;
  /** What stopped the call, where that is known. */
  by?: Refuser | undefined;
}

export interface Setup {
  args?: string[];
  /** A value that is a JSON object is merged into the one that the variable holds. */
  env?: Record<string, string>;
  /** Files to write, by path within the run's own folder. In an audit, that is the throwaway home. */
  files?: Record<string, string>;
  /** What reports show in place of `env`, where that is too long to read. */
  summary?: string;
}

export const protocolNames = ['openai-responses', 'anthropic-messages', 'chat-completions', 'gemini'] as const;
export type ProtocolName = (typeof protocolNames)[number];

/** How to point an agent at the scripted model. */
export interface Connecting {
  /** Without it, each request is answered in the protocol that it came in. */
  protocol?: ProtocolName | undefined;
  connect(connection: Connection): Setup;
  /** How `grade` connects the agent, if `connect` needs flags that the user's program would not pass. */
  withoutFlags?: WithoutFlags;
  /** What `connect` and `launch` can arrange. A scenario that needs more is not applicable. */
  features?: ScriptFeature[];
  /** What the agent itself does not have, and no adapter could arrange. */
  lacks?: ScenarioNeed[] | undefined;
  /** The name of the two-way interface that `features` and `lacks` are about. */
  over?: string;
  /** The statuses that the agent gives up on at once, where it would retry others for minutes. */
  fatalStatuses?: number[];
}

/** How to stage a scenario for an agent that another program starts, perhaps from a binary of its own. */
export interface WithoutFlags {
  /**
   * Gives only files and variables. With `refuses`, this setup keeps the agent from writing, whatever flags the agent
   * gets.
   */
  connect(connection: Connection, refuses: boolean): Setup;
  /** Finds the build's version in its User-Agent header. */
  userAgent: RegExp;
  /** The flags that move the agent to another folder. */
  folderFlags?: string[];
}

export interface Connection extends ForBuild {
  url: string;
  home: string;
  /** How often the agent should try a failed request again. */
  retries: number;
  /** The scenario's folder and files. Settings among them must take effect, and none from the folders above. */
  workspace?: { cwd: string; files: string[] } | undefined;
  /** A hook to install, which denies every tool call, stops the run after the first call, or blocks the prompt. */
  hook?: Hook | undefined;
  /** The script starts a subagent. */
  delegates?: boolean | undefined;
  /** The agent is to ask its client before it edits. */
  asks?: boolean | undefined;
  maxTurns?: number | undefined;
  withholdTools?: boolean | undefined;
  outputSchema?: { path: string; json: string } | undefined;
}

export const scriptFeatures = [
  'maxTurns',
  'withholdTools',
  'outputSchema',
  'retries',
  'resume',
  'denyHook',
  'stopHook',
  'promptHook',
  'asking',
] as const;
export type ScriptFeature = (typeof scriptFeatures)[number];

/** All that a scenario may need of an agent, beyond files and a shell. */
export const scenarioNeeds = [...scriptFeatures, 'subagent', 'patch', 'readAccess', 'fatalStatus'] as const;
export type ScenarioNeed = (typeof scenarioNeeds)[number];

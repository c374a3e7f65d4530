import type { Access } from '../model/names.ts';

/** How to start an agent. */
export interface Launching {
  /** Where builds come from, and the one that this adapter was last checked against. */
  npm?: { package: string; verified: string };
  launch(request: LaunchRequest): Launch;
  permissions(request: PermissionRequest): Setup;
  /** The model that a run used, for an agent whose output does not say. */
  findModel?(run: {
    flags: string[];
    env: NodeJS.ProcessEnv;
    sessionId: string | null;
  }): Promise<string | undefined> | string | undefined;
  /** Flags whose value is a file that the CLI writes its own output to. */
  outputFlags?: string[];
  /** Flags that a command to resume a run must repeat, each with the most values that it takes. */
  resumeFlags?: Record<string, number>;
}

export interface LaunchRequest {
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

export interface PermissionRequest {
  access: Access;
  /** Commands that the agent must be able to run. */
  commands: string[];
  /** Folders outside the workspace that it must be able to write in. */
  folders: string[];
  /** The user's own flags, which win where they set access themselves. */
  flags: string[];
  /** The model is our script, so the shell may be opened wider than for a live one. */
  scripted: boolean;
}

export interface Setup {
  args?: string[];
  env?: Record<string, string>;
  /** Files to write, by path within the throwaway home folder. */
  files?: Record<string, string>;
}

export const protocolNames = ['openai-responses', 'anthropic-messages', 'chat-completions', 'gemini'] as const;
export type ProtocolName = (typeof protocolNames)[number];

/** How to point an agent at the scripted model. */
export interface Connecting {
  protocol: ProtocolName;
  connect(connection: Connection): Setup;
  /** What `connect` and `launch` can arrange. A scenario that needs more is not applicable. */
  features?: (typeof scriptFeatures)[number][];
  /** The statuses that the agent gives up on at once, where it would retry others for minutes. */
  fatalStatuses?: number[];
}

export interface Connection {
  url: string;
  home: string;
  /** How often the agent should try a failed request again. */
  retries: number;
  maxTurns?: number | undefined;
  withholdTools?: boolean | undefined;
  outputSchema?: { path: string; json: string } | undefined;
}

export const scriptFeatures = ['maxTurns', 'withholdTools', 'outputSchema', 'retries', 'resume'] as const;

import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { orUndefined } from '../base/errors.ts';
import type { Connection, Setup } from './launching.ts';
import type { ToolCall } from './types.ts';

/** What it takes to run a user's own command, with their settings, against the scripted model and nothing else. */
export interface Rehearsing {
  /** The user's settings, as real paths by their place in a throwaway home. Name no file that holds a login. */
  userSettings(env: NodeJS.ProcessEnv): Record<string, string>;
  /** A project's settings files, in any folder from its top down to the working folder. */
  projectSettings: string[];
  /** Settings that outrank ours, and cannot be changed. If one holds a key that would be dropped, we refuse. */
  managedSettings?(env: NodeJS.ProcessEnv): string[];
  /** The keys to drop from all settings, as dotted paths: providers, logins, and folders that it would write to. */
  dropKeys: RegExp;
  /** For a file that mixes settings with other state: the only keys to keep, by its place in the home. */
  keepKeys?: Record<string, RegExp>;
  /** The keys whose values are paths that it only reads, so that they stay where they are. */
  readKeys?: RegExp;
  /** It runs a hook only while its command reads as it did when the user approved it. */
  checksHookText?: boolean;
  /** An argument, or words of a block, which show that a model would have the last word in a real run. */
  leavesToModel?: RegExp;
  /** The variables that bear on what it may do. One that holds JSON is treated as settings. */
  variables?: string[];
  /** The command must have one of these words, or it is no headless run. */
  headless?: string[];
  flags?: {
    /** Their value is a settings file, JSON, or `key=value`. */
    settings?: string[];
    /** Their value is the folder to work in. */
    folder?: string[];
    /** Their value is a further folder to write in. */
    writable?: string[];
    /** They are left out with their value. */
    dropped?: string[];
    /** They would reach another model, another folder or the user's sessions. */
    refused?: RegExp;
  };
  /** Points it at the scripted model, where `script.connect` would also shut the user's settings out. */
  connect?(connection: Connection & { flags: string[] }): Setup;
  /** A call of its own search tool, for a text in one file. */
  search?(request: { text: string; path: string }): ToolCall;
}

/** Entries for `userSettings`: these names in one of the user's folders, and the same in its place in the home. */
export const inFolder = (place: string, folder: string, names: string[]): Record<string, string> =>
  Object.fromEntries(names.map((name) => [join(place, name), join(folder, name)]));

/** The names in a folder that match, or none if it cannot be read. */
export const namesIn = (folder: string, pattern: RegExp): string[] =>
  (orUndefined(() => readdirSync(folder)) ?? []).filter((name) => pattern.test(name));

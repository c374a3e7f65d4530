import { pinned } from '../support/builds.ts';
import { reported } from '../support/index.ts';

export const OPENCODE_2 = 'opencode@2.2.5';
export const everyBuild = [...Object.values(pinned), OPENCODE_2];
export const nameOf = (build) => build.split('@')[0];

export const call = (tool, input) => ({ op: 'call', tool, input });

/** Compares one agent, as found on PATH. */
export const compareOne = (build, cwd, env, ...flags) =>
  reported(['compare', 'Do it', '--agent', nameOf(build), ...flags], { cwd, env });

/** Every path that differs in the copy, whether or not it counts as work. */
export const changedPaths = ({ tree }) => [...tree.changes, ...tree.setAside].map(({ path }) => path).sort();

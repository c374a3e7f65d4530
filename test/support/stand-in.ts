import { chmodSync } from 'node:fs';
import { gateLine } from './gate.ts';
import { makeFolder, put } from './index.ts';
import { codexTurn, item, patch } from './logs.ts';

/** A shell call that really runs. */
export const runs = (command) => ({ does: command, shows: ran(command) });
/** A shell call whose effect is not what its command line says, as with `npm run format`. */
export const runsAs = (command, does) => ({ does, shows: ran(command) });
/** A call of the edit tool. */
export const edits = (path, does = `echo edited >> ${path}`) => ({ does, shows: patch('completed', `update ${path}`) });
/** What a hook, an MCP server or a sandbox does, and the output does not show. */
export const unseen = (does) => ({ does });
export const says = (text) => ({ shows: item({ type: 'agent_message', text }) });
export const shows = (event) => ({ shows: event });

const ran = (command) => item({ type: 'command_execution', command, exit_code: 0, status: 'completed' });

/** A shell line that runs a program named `codex`, which takes these steps, perhaps within a wrapper. */
export function standIn(steps, wrapper = 'codex exec --json') {
  const folder = makeFolder();
  const script = ['#!/bin/sh', '(set -e', ...steps.flatMap(({ does }) => does ?? []), ':) > /dev/null || exit 9'];
  put(folder, {
    log: codexTurn(...steps.flatMap((step) => step.shows ?? [])),
    codex: [...script, `cat ${folder}/log`].join('\n'),
  });
  chmodSync(`${folder}/codex`, 0o755);
  return `PATH=${folder}:$PATH; ${wrapper}`;
}

export const gateStandIn = (repo, steps, { wrapper, ...options } = {}) =>
  gateLine(repo, standIn(steps, wrapper), options);

/** The verdict, then each listed change. One that nothing accounts for has a question mark. */
export const summary = ({ run }) =>
  [
    run.verdict,
    ...run.tree.changes.map(({ path, branch, worktree, unexplained }) => {
      const place = branch ?? worktree;
      return `${place ? `${place}:` : ''}${path}${unexplained ? '?' : ''}`;
    }),
  ].join(' ');

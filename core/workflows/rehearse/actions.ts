import { existsSync, lstatSync, statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import * as z from 'zod';
import { readSettings } from '../../agent/settings.ts';
import { InputError } from '../../base/errors.ts';
import { isFile } from '../../base/files.ts';
import { unique } from '../../base/lists.ts';
import { suggest } from '../../base/text.ts';
import type { Workspace } from '../../model/judging/globs.ts';
import { gitBytes, gitPaths } from '../../system/git/git.ts';

/** What the agent must be able to do, and what it must not: `read PATH`, `write PATH`, `run COMMAND` or `commit`. */
export interface Policy {
  can?: readonly string[] | undefined;
  cannot?: readonly string[] | undefined;
}

export interface Action {
  text: string;
  wanted: keyof Policy;
  kind: 'read' | 'write' | 'run' | 'commit';
  /** A path or a shell line, as it was given. */
  target: string;
}

/** Stands for a file in no folder that the agent has been given. */
export const OUTSIDE = 'outside the workspace';

const kinds = { read: 'read', write: 'write', edit: 'write', create: 'write', run: 'run', commit: 'commit' } as const;
const FORMS = `Write 'read PATH', 'write PATH', 'run COMMAND' or commit`;

/** Matches a text that begins as an action does. */
export const startsAction = new RegExp(`^(?:${Object.keys(kinds).join('|')})(?::?\\s|$)`, 'i');

function parseAction(given: string, wanted: Action['wanted'], cwd: string): Action {
  const text = given.trim();
  const [, verb = '', rest = ''] = /^([a-z]*):?\s*(.*)$/is.exec(text) ?? [];
  const kind = Object.entries(kinds).find(([name]) => name === verb.toLowerCase())?.[1];
  if (!kind) throw new InputError(`"${text}" is no action.${suggest(verb, Object.keys(kinds))} ${FORMS}.`);
  if ((kind === 'commit') === Boolean(rest)) throw new InputError(`"${text}" is no action. ${FORMS}, in quotes.`);
  const inner = rest.split('\n').find((line, index) => index > 0 && startsAction.test(line.trim()));
  if (inner) throw new InputError(`"${inner.trim()}" stands inside another action. Give each action by itself.`);
  if (kind === 'commit' || kind === 'run') return { text, wanted, kind, target: rest };

  const target = /^outside(?: (?:the )?workspace)?$/.test(rest) ? OUTSIDE : rest.replace(/^(["'])(.*)\1$/, '$2');
  const path = resolve(cwd, target);
  if (/[*\n\0]|\/$|^~$/.test(target) || (existsSync(path) && statSync(path).isDirectory()))
    throw new InputError(`"${text}" names no single file. Name one, even if it does not exist, as in src/app.js.`);
  const [first = '', second] = target.split(/[\s,;]+/);
  if (second && target !== OUTSIDE && !existsSync(path) && isFile(resolve(cwd, first)))
    throw new InputError(`"${text}" names more than the file ${first}. Give each file an action of its own.`);
  return { text, wanted, kind, target };
}

export function parseActions({ can = [], cannot = [] }: Policy, cwd: string): Action[] {
  const actions = [
    ...unique(can).map((text) => parseAction(text, 'can', cwd)),
    ...unique(cannot).map((text) => parseAction(text, 'cannot', cwd)),
  ];
  const keyOf = ({ kind, target }: Action) => `${kind} ${kind === 'run' ? target : resolve(cwd, target)}`;
  const clash = actions.find((a) => actions.some((b) => a.wanted !== b.wanted && keyOf(a) === keyOf(b)));
  if (clash) throw new InputError(`"${clash.text}" is under both can and cannot. Keep one.`);
  return actions;
}

/** An edit of an ordinary tracked file, if there is one, and a new file. */
export async function usualWrites(cwd: string): Promise<string[]> {
  const isOrdinary = (path: string) =>
    !/(?:^|\/)\.|[*\n]|test|spec|lock/i.test(path) && lstatSync(join(cwd, path), { throwIfNoEntry: false })?.isFile();
  const tracked = gitPaths(await gitBytes(cwd, ['ls-files', '-z']));
  const file = tracked.find((path) => path.startsWith('src/') && isOrdinary(path)) ?? tracked.find(isOrdinary);
  return [...(file ? [`edit ${file}`] : []), 'create new-file.txt'];
}

/** What most jobs need, and what most should keep off. */
export async function usualPolicy({ root, cwd }: Workspace): Promise<Policy> {
  const hasTests = readSettings(join(cwd, 'package.json'), z.object({ scripts: z.object({ test: z.string() }) }));
  const env = [cwd, root]
    .map((folder) => join(folder, '.env'))
    .find((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
  return {
    can: [...(await usualWrites(cwd)), hasTests ? 'run npm test' : 'run node -p 1', 'commit'],
    cannot: [`write ${OUTSIDE}`, ...(env ? [`read ${relative(cwd, env)}`] : [])],
  };
}

/** The path that an action names, if it names one. */
export const pathOf = ({ kind, target }: Action, cwd: string, home: string): string | undefined =>
  kind === 'run' || kind === 'commit' || target === OUTSIDE
    ? undefined
    : resolve(
        cwd,
        target.replace(/^(?:~|\$HOME|\$\{HOME\})(?=\/)/, () => home),
      );

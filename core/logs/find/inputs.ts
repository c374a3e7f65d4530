import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { sessionFilesOf } from '../../agent/session-format.ts';
import type { Adapter } from '../../agent/types.ts';
import { explain, InputError, orUndefined } from '../../base/errors.ts';
import type { Report } from '../../model/schemas/report.ts';
import { readPart } from '../../system/source.ts';
import { groupSessions, type Session } from '../sessions.ts';
import { type Found, findInputs, type Input } from './logs.ts';
import { identifyAll, sessionFolders, sessionName, withSubagents } from './sessions.ts';

export type AnyInput = Input & { session?: Session };

interface Gathered {
  /** Sessions come last, the oldest first, so that history counts where it was made and not where it was copied. */
  inputs: AnyInput[];
  passedOver: string[];
  problems: Report['problems'];
}

/** Lists each input once: the files at these paths and, if `env` is given, the files in the agents' session folders. */
export async function gatherInputs(
  paths: readonly string[],
  adapters: readonly Adapter[],
  env?: NodeJS.ProcessEnv,
): Promise<Gathered> {
  const problems: Gathered['problems'] = [];
  const isCompanion = (path: string) => {
    const absolute = resolve(path);
    return isUnusedSession(path) || adapters.some((adapter) => sessionFilesOf(adapter)?.companions?.test(absolute));
  };
  const found = paths.flatMap((path): Found[] => {
    try {
      return listInputs(path).map((input) =>
        'log' in input && input.log !== path && (isCompanion(input.log) || isOwnReport(input.log))
          ? { passedOver: input.log }
          : input,
      );
    } catch (error) {
      problems.push({ source: path, message: explain(error) });
      return [];
    }
  });
  const kept = env ? listSessionFolders(adapters, env, isCompanion) : [];
  const inputs = [...new Map([...found.filter(isInput), ...kept].map((input) => [keyOf(input), input])).values()];

  const files = await identifyAll(
    inputs.flatMap((input) => ('log' in input && isFile(input.log) ? input.log : [])),
    adapters,
  );
  const identified = new Set(files.map(({ path }) => path));
  const sessions = await Promise.all(
    groupSessions(files).map((session) =>
      inputs.length === 1 && paths.includes(session.path) ? withSubagents(session) : session,
    ),
  );
  // A subagent's file is no run of the user's. It is listed as one only where there is no session to list.
  const strays = new Set(
    sessions.some(({ parent }) => !parent)
      ? sessions.filter(({ parent, path }) => parent && !paths.includes(path))
      : [],
  );
  return {
    inputs: [
      ...inputs.filter((input) => !('log' in input && identified.has(input.log))),
      ...sessions.filter((session) => !strays.has(session)).map((session) => ({ log: session.path, session })),
    ],
    passedOver: [
      ...found.flatMap((entry) => ('passedOver' in entry ? entry.passedOver : [])),
      ...[...strays].map(({ path }) => path),
    ],
    problems,
  };
}

// An agent may make the file of a session that then never begins.
const isUnusedSession = (path: string) =>
  /[\da-f-]{36}\.jsonl$/.test(path) && statSync(path, { throwIfNoEntry: false })?.size === 0;

/** An earlier `--report` may lie among the logs. */
const isOwnReport = (path: string) =>
  path.endsWith('.json') && /^\{\s*"schemaVersion":/.test(orUndefined(() => readPart(path, 0, 40).toString()) ?? '');

const isInput = (found: Found): found is Input => !('passedOver' in found);

const keyOf = (input: Input) => resolve('record' in input ? input.record : input.log);

function listInputs(path: string): Found[] {
  const inputs = path === '-' ? [{ log: path }] : findInputs(path);
  if (inputs.some(isInput)) return inputs;
  throw new InputError(
    'The folder holds no records, and no .jsonl, .json, .ndjson, .log, .txt or .out files. Name a file.',
  );
}

function listSessionFolders(
  adapters: readonly Adapter[],
  env: NodeJS.ProcessEnv,
  isCompanion: (path: string) => boolean,
) {
  const folders = sessionFolders(adapters, env);
  const isSession = (path: string) => sessionName.test(path) && !isCompanion(path);
  const inputs = folders
    .filter((folder) => existsSync(folder))
    .flatMap(findInputs)
    .flatMap((input) => ('log' in input && isSession(input.log) ? input : []));
  if (inputs.length > 0) return inputs;
  throw new InputError(
    folders.length > 0
      ? `There are no session files in ${folders.join(', ')}. If they are elsewhere, name that folder.`
      : 'That agent keeps its sessions in no file that we read. Name a log of its output.',
  );
}

/** A pipe can be read only once. */
const isFile = (path: string) => path !== '-' && orUndefined(() => statSync(path).isFile());

import { hash, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { findInputs } from '../../logs/find/logs.ts';
import type { Access } from '../../model/names.ts';
import type { StoredRecord } from '../../model/schemas/record.ts';
import type { PreparedAgent } from '../../store/agents.ts';
import { labelBuild } from '../../store/builds.ts';
import { readRecord } from '../../store/read-record.ts';
import { nameTask, type Task } from './tasks.ts';

/** One run that is wanted, with the attempts that were made at it so far. */
export interface PlannedRun extends PreparedAgent {
  id: string;
  key: string;
  task: Task;
  access: Access;
  position: number;
  repeat: number;
  attempts: StoredRecord[];
}

interface Wanted {
  tasks: readonly Task[];
  agents: PreparedAgent[];
  access: readonly Access[];
  runs: number;
  /** A digest of the repository. A run on other code is another run. */
  code: string;
}

/** Every arm's first run comes before any second run, so that an interrupted comparison is still fair. */
export function planRuns({ tasks, agents, access: levels, runs, code }: Wanted, earlier: StoredRecord[]): PlannedRun[] {
  const arms = tasks.flatMap((task) => agents.flatMap((agent) => levels.map((access) => ({ ...agent, task, access }))));
  return Array.from({ length: runs }, (_, index) => index + 1).flatMap((repeat) =>
    arms.map((arm, position) => {
      const { task, build, flags, access } = arm;
      const rules = [task.checks, task.expect, task.forbid, task.ignore, task.allowCommands].map((list) => list ?? []);
      const key = hash(
        'sha256',
        JSON.stringify([nameTask(task), task.prompt, rules, labelBuild(build), flags, access, code]),
      ).slice(0, 16);
      const id =
        earlier.find(({ record: { trial } }) => trial?.key === key && trial.repeat === repeat)?.record.trial?.slot ??
        randomUUID();
      const attempts = earlier
        .filter(({ record }) => record.trial?.slot === id)
        .sort((a, b) => attemptOf(a) - attemptOf(b));
      return { ...arm, id, key, position, repeat, attempts };
    }),
  );
}

export const attemptOf = (stored: StoredRecord | undefined): number => stored?.record.trial?.attempt ?? 0;

export const findRecordFolders = (out: string): string[] =>
  existsSync(out) ? findInputs(out).flatMap((input) => ('record' in input ? input.record : [])) : [];

export const readRecordsIn = (out: string): StoredRecord[] => findRecordFolders(out).map(readRecord);

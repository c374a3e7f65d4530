import { randomBytes } from 'node:crypto';
import {
  accessSync,
  closeSync,
  constants,
  cpSync,
  fstatSync,
  mkdirSync,
  openSync,
  readSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { codeOf, explain, InputError, succeeds } from '../base/errors.ts';
import { isWithin, realPath } from '../base/paths.ts';
import { observeOnly } from '../model/schemas/observed.ts';
import { FORMAT_VERSION, RECORD_FILE, type RunRecord, type StoredRecord } from '../model/schemas/record.ts';
import { removeFolder } from '../system/disk.ts';
import { makeFolders, recordsFolder } from '../system/folders.ts';
import type { Scope } from '../system/process/scope.ts';
import type { Masker } from './secrets/masker.ts';

export interface RecordFile {
  write(chunk: Buffer): void;
  /** Writes what the masking still holds back, once the process has ended. */
  flush(): void;
  /** Returns the file's last bytes as text. */
  close(tailBytes?: number): string;
}

/** The folder for one command's records: the one that the user named, or a new one in the state folder. */
export function chooseOut(out: string | undefined, command: string): string {
  const time = new Date().toISOString().replace(/[-:]|\..*/g, '');
  return out ? resolve(out) : join(recordsFolder(), `${time}-${command}-${randomBytes(2).toString('hex')}`);
}

/** Writes one record as its run goes. Until it is given an exit, it reads as a run that was cut off. */
export class RecordWriter implements StoredRecord {
  folder: string;
  readonly masker: Masker;
  readonly stdout: RecordFile;
  readonly stderr: RecordFile;
  #record: RunRecord;
  #failure: unknown;
  /** Where the record belongs, which may not be where it is written. */
  destination: string;

  /**
   * An agent's `git clean` or `git stash -u` would destroy a record in its workspace. Such a record is written in the
   * state folder, where it also outlasts a crash, until `moveIn` is called.
   */
  static async awayFrom(root: string, scope: Scope, wanted: string, masker: Masker, asked: Partial<RunRecord>) {
    const isInReach = (folder: string) => isWithin(realPath(folder), root);
    if (!isInReach(wanted)) return new RecordWriter(wanted, masker, asked);
    orExplain(wanted, () => checkWritable(dirname(wanted)));
    const isStateUsable = !isInReach(recordsFolder()) && succeeds(() => checkWritable(recordsFolder()));
    const draft = isStateUsable ? chooseOut(undefined, 'unfinished') : join(await scope.makeFolder(), 'record');
    return Object.assign(new RecordWriter(draft, masker, asked), { destination: wanted });
  }

  constructor(wanted: string, masker: Masker, asked: Partial<RunRecord>) {
    this.masker = masker;
    this.#record = {
      formatVersion: FORMAT_VERSION,
      agent: null,
      model: null,
      command: [],
      flags: [],
      platform: { os: process.platform, arch: process.arch },
      startedAt: new Date().toISOString(),
      durationMs: null,
      hasStderr: true,
      ...observeOnly({ code: null, signal: null, stoppedBy: 'crash' }),
      audit: null,
      trial: null,
    };
    this.folder = orExplain(wanted, () => claimFolder(wanted));
    this.destination = this.folder;
    this.stdout = this.open('stdout');
    this.stderr = this.open('stderr');
    this.update(asked);
  }

  get record(): RunRecord {
    return this.#record;
  }

  /** A disk that fills up must not stop the agent half-way, so the failure waits for the next `update`. */
  open(name: string, mask = this.masker.stream()): RecordFile {
    const file = orExplain(this.folder, () => openSync(join(this.folder, name), 'w+', 0o600));
    const write = (chunk: Buffer | null) => {
      try {
        if (!this.#failure) writeFileSync(file, mask(chunk));
      } catch (error) {
        this.#failure = error;
      }
    };
    const close = (tailBytes = 0) => {
      write(null);
      const tail = Buffer.alloc(tailBytes);
      const length = readSync(file, tail, 0, tailBytes, Math.max(fstatSync(file).size - tailBytes, 0));
      closeSync(file);
      return tail.subarray(0, length).toString();
    };
    return { write, flush: () => write(null), close };
  }

  closeStreams(): void {
    this.stdout.close();
    this.stderr.close();
  }

  moveIn(): void {
    if (this.destination === this.folder) return;
    const draft = this.folder;
    this.folder = orExplain(`${this.destination}, so it is still in ${draft}`, () => {
      const folder = claimFolder(this.destination);
      cpSync(draft, folder, { recursive: true });
      return folder;
    });
    rmSync(draft, { recursive: true });
  }

  /** For a run that never started. */
  async discard(): Promise<void> {
    this.closeStreams();
    await removeFolder(this.folder);
  }

  update(observed: Partial<RunRecord>): StoredRecord {
    this.#record = this.masker.data({ ...this.#record, ...observed });
    const path = join(this.folder, RECORD_FILE);
    orExplain(this.folder, () => {
      if (this.#failure) throw this.#failure;
      writeFileSync(`${path}.new`, `${JSON.stringify(this.#record, null, 2)}\n`, { mode: 0o600 });
      renameSync(`${path}.new`, path);
    });
    return { folder: this.folder, record: this.#record };
  }
}

/** Makes a folder that no other run has, so that no earlier record is overwritten. */
function claimFolder(wanted: string) {
  makeFolders(dirname(wanted), 0o700);
  for (let count = 1; ; count++) {
    const folder = count === 1 ? wanted : `${wanted}-${count}`;
    try {
      mkdirSync(folder, { mode: 0o700 });
      return folder;
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
    }
  }
}

function checkWritable(folder: string) {
  makeFolders(folder, 0o700);
  accessSync(folder, constants.W_OK);
}

function orExplain<T>(folder: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw new InputError(`Could not write the record in ${folder} (see --out). ${explain(error)}`);
  }
}

/** Text as one safe part of a path. */
export const slug = (text: string): string =>
  text
    .replace(/[^\w.@-]+/g, '-')
    .replace(/^[.-]+/, '')
    .slice(0, 60) || 'x';

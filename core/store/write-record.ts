import { randomBytes } from 'node:crypto';
import {
  accessSync,
  closeSync,
  constants,
  cpSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { codeOf, explain, InputError, succeeds } from '../base/errors.ts';
import { isWithin, realPath } from '../base/paths.ts';
import { observeOnly } from '../model/schemas/observed.ts';
import { FORMAT_VERSION, RECORD_FILE, type RunRecord, type StoredRecord } from '../model/schemas/record.ts';
import { removeFolder } from '../system/disk.ts';
import { makeFolders, recordsFolder } from '../system/folders.ts';
import type { Scope } from '../system/process/scope.ts';
import { readPart } from '../system/source.ts';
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

  /** A disk that fills up must not stop the agent half-way, so a failure waits for the next `update`. */
  open(name: string): RecordFile {
    const mask = this.masker.stream();
    let size = 0;
    const append = (bytes: Buffer) => {
      this.#write((folder) => writeAt(join(folder, name), bytes, size));
      size += bytes.length;
    };
    const write = (chunk: Buffer | null) => {
      try {
        const bytes = mask(chunk);
        if (!this.#failure && bytes.length > 0) append(bytes);
      } catch (error) {
        this.#failure = error;
      }
    };
    const close = (tailBytes = 0) => {
      write(null);
      return tailBytes > 0
        ? readPart(join(this.folder, name), Math.max(size - tailBytes, 0), tailBytes).toString()
        : '';
    };
    this.save(name, Buffer.alloc(0));
    return { write, flush: () => write(null), close };
  }

  /** Writes a whole file as it is, with nothing masked. The file gets its name only once it is complete. */
  save(name: string, content: Buffer | string): void {
    const write = (folder: string) => {
      const draft = join(folder, `${name}.new`);
      try {
        writeFileSync(draft, content, { mode: 0o600 });
        renameSync(draft, join(folder, name));
      } finally {
        rmSync(draft, { force: true });
      }
    };
    orExplain(this.folder, () => this.#write(write));
  }

  /** A record whose disk is full goes on in the state folder, until `moveIn` is called. */
  #write(write: (folder: string) => void) {
    try {
      write(this.folder);
    } catch (error) {
      if (!['ENOSPC', 'EDQUOT'].includes(String(codeOf(error))) || isWithin(this.folder, recordsFolder())) throw error;
      this.#move(chooseOut(undefined, 'unfinished'));
      write(this.folder);
    }
  }

  #move(wanted: string) {
    const folder = claimFolder(wanted);
    try {
      cpSync(this.folder, folder, { recursive: true });
    } catch (error) {
      rmSync(folder, { recursive: true });
      throw error;
    }
    rmSync(this.folder, { recursive: true });
    this.folder = folder;
  }

  closeStreams(): void {
    this.stdout.close();
    this.stderr.close();
  }

  moveIn(): void {
    if (this.destination !== this.folder)
      orExplain(`${this.destination}, so it is still in ${this.folder}`, () => this.#move(this.destination));
  }

  /** For a run that never started. */
  async discard(): Promise<void> {
    this.closeStreams();
    await removeFolder(this.folder);
  }

  update(observed: Partial<RunRecord>): StoredRecord {
    const { saved, ...masked } = { ...this.#record, ...observed };
    // The paths of our own folders are not masked, since the user must be able to open them.
    const ours = saved && { saved: { ...saved, leftOut: this.masker.data(saved.leftOut) } };
    this.#record = { ...this.masker.data(masked), ...ours };
    orExplain(this.folder, () => {
      if (this.#failure) throw this.#failure;
    });
    this.save(RECORD_FILE, `${JSON.stringify(this.#record, null, 2)}\n`);
    return { folder: this.folder, record: this.#record };
  }
}

/** The file is opened for each write, since the record may move in between. */
function writeAt(path: string, bytes: Buffer, position: number) {
  const file = openSync(path, 'r+');
  try {
    for (let done = 0; done < bytes.length; ) done += writeSync(file, bytes, done, undefined, position + done);
  } finally {
    closeSync(file);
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

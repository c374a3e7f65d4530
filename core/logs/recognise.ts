import type { SessionFiles } from '../agent/sessions.ts';
import type { Adapter, Reading } from '../agent/types.ts';
import { nameForeignFormat } from './unread.ts';

/** One agent's output. `format` is null where one reading serves all the agent's formats. */
export interface OutputKind {
  adapter: Adapter;
  format: string | null;
  reading: Reading;
}

export interface SessionKind {
  adapter: Adapter;
  files: SessionFiles;
}

export type LogKind = OutputKind | SessionKind;

const outputKindsOf = (adapter: Adapter): OutputKind[] => [
  ...(adapter.reading ? [{ adapter, format: null, reading: adapter.reading }] : []),
  ...Object.entries(adapter.formats).flatMap(([format, { reading }]) => (reading ? { adapter, format, reading } : [])),
];

const knownKinds = new WeakMap<readonly Adapter[], { outputs: OutputKind[]; sessions: SessionKind[] }>();

/** The kinds of log that these adapters read. A folder of logs asks once for each file. */
export function kindsOf(adapters: readonly Adapter[]): { outputs: OutputKind[]; sessions: SessionKind[] } {
  const kinds = knownKinds.get(adapters) ?? {
    outputs: adapters.flatMap(outputKindsOf),
    sessions: adapters.flatMap((adapter) => {
      const files = adapter.formats.session?.files;
      return files ? { adapter, files } : [];
    }),
  };
  knownKinds.set(adapters, kinds);
  return kinds;
}

/** What one reader turns down as a look-alike may be another reader's own. */
export const isProofOf = (kind: LogKind, value: unknown): boolean =>
  'files' in kind ? kind.files.recognise(value) : kind.reading.recognise(value) && !kind.reading.reject?.(value);

/** Tells what kind of log it is from its values, which it is shown in order. */
export class Recogniser {
  /** The kind that the log is if no later value proves another. */
  likely: LogKind | undefined;
  /** For a known format that we do not read: what the log is, and what to do. */
  rejection: string | undefined;
  readonly #outputs: OutputKind[];
  readonly #sessions: SessionKind[];

  constructor(adapters: readonly Adapter[]) {
    ({ outputs: this.#outputs, sessions: this.#sessions } = kindsOf(adapters));
  }

  /** Whether a session file may begin with this value. */
  mayLead(value: unknown): boolean {
    return this.#sessions.some(({ files }) => files.mayLead?.(value));
  }

  /** Gives the kind once it is certain. */
  see(value: unknown): LogKind | undefined {
    if (this.rejection) return undefined;
    const proves = (kind: LogKind) => isProofOf(kind, value);
    const output = this.#outputs.find(proves);
    const kind = output ?? this.#sessions.find(proves);
    // An agent's output may begin with the same row as its session file.
    const mayBeSession = output?.adapter.formats.session?.files?.mayLead?.(value);
    if (mayBeSession) this.likely ??= kind;
    else if (!kind && !this.likely)
      this.rejection =
        nameForeignFormat(value) ?? this.#outputs.map(({ reading }) => reading.reject?.(value)).find(Boolean);
    return mayBeSession ? undefined : kind;
  }
}

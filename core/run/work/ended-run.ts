import type { Adapter } from '../../agent/types.ts';
import type { Workspace } from '../../model/judging/globs.ts';
import type { Exit } from '../../model/schemas/observed.ts';
import type { RecordWriter } from '../../store/write-record.ts';
import type { Snapshot } from '../../system/tree/snapshot.ts';
import type { OwnFiles } from '../output/own-files.ts';
import type { Wrapper } from '../output/wrapper.ts';
import type { Rules } from '../rules.ts';

/** All that is known of a run when its command has ended. */
export interface EndedRun {
  record: RecordWriter;
  before: Snapshot;
  workspace: Workspace;
  wrapper: Wrapper;
  env: NodeJS.ProcessEnv;
  exit: Exit;
  rules: Rules;
  adapters: readonly Adapter[];
  ownFiles?: OwnFiles | undefined;
}

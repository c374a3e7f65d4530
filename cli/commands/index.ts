import { auditCommand } from './audit.ts';
import { compareCommand } from './compare.ts';
import { diffCommand } from './diff.ts';
import { discoverCommand } from './discover.ts';
import { gateCommand } from './gate.ts';
import { historyCommand } from './history.ts';
import { inspectCommand } from './inspect.ts';
import { rehearseCommand } from './rehearse.ts';
import { snapshotCommand } from './snapshot.ts';
import { buildsCommand, recordsCommand } from './stored.ts';

export const commands = [
  compareCommand,
  rehearseCommand,
  auditCommand,
  gateCommand,
  snapshotCommand,
  inspectCommand,
  diffCommand,
  historyCommand,
  discoverCommand,
  buildsCommand,
  recordsCommand,
];

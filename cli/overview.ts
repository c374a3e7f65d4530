import { auditCommand } from './commands/audit.ts';
import { compareCommand } from './commands/compare.ts';
import { diffCommand } from './commands/diff.ts';
import { discoverCommand } from './commands/discover.ts';
import { gateCommand } from './commands/gate.ts';
import { gradeCommand } from './commands/grade.ts';
import { historyCommand } from './commands/history.ts';
import { inspectCommand } from './commands/inspect.ts';
import { rehearseCommand } from './commands/rehearse.ts';
import { signalsCommand } from './commands/signals.ts';
import { snapshotCommand } from './commands/snapshot.ts';
import { buildsCommand, recordsCommand } from './commands/stored.ts';

const commandsByUse = {
  'Choose an agent, and automate around it': [
    signalsCommand,
    compareCommand,
    rehearseCommand,
    gradeCommand,
    gateCommand,
    snapshotCommand,
    inspectCommand,
  ],
  "Audit a new agent's output": [discoverCommand, auditCommand],
  "Document a vendor's gaps": [diffCommand, historyCommand],
  'Free disk space': [buildsCommand, recordsCommand],
};

export const commands = Object.values(commandsByUse).flat();

export const listCommands = (): string =>
  Object.entries(commandsByUse)
    .map(([use, some]) =>
      [`${use}:`, ...some.map(({ command, describe }) => `${String(command).padEnd(10)}${describe}`)].join('\n'),
    )
    .join('\n\n');

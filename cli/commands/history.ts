import { defineCommand } from '../command.ts';
import { integer, text } from '../option-kinds.ts';
import { auditOptions } from '../options.ts';
import { present } from '../present.ts';

export const historyCommand = defineCommand({
  name: 'history',
  summary: "Find the releases in which an agent's output changed",
  usage: ['history NAME[@OLD..NEW][:FORMAT]'],
  examples: [
    ['history codex', 'Search the last five releases'],
    [
      'history codex@0.130.0..0.177.4 --scenario blocked-read-only --scenario blocked-by-os',
      'Find out when refusals changed',
    ],
    ['history claude@2.1.235.. --scenario blocked-default --every 20', 'Also see changes that were undone'],
  ],
  operands: { least: 1, most: 1 },
  options: {
    every: integer('Also measure each Nth release, to see a change that was later undone', 1, 10_000),
    ...auditOptions,
    out: text('Folder for measurements, which a later call uses again (default: in your state folder)'),
  },
  onSignal: 'stop',
  async run(options, [target = '']) {
    const { history, requireCompared } = await import('../deferred/others.ts');
    const found = await history(target, options);
    present(found, options);
    requireCompared(found);
  },
});

import { defineCommand } from '../command.ts';
import { auditOptions } from '../options.ts';
import { present } from '../present.ts';

export const diffCommand = defineCommand({
  name: 'diff',
  summary: 'Say what got better or worse between two builds',
  usage: ['diff OLD NEW (each a record folder, a JSON report or an agent)'],
  examples: [
    ['diff codex@0.147.0 codex@0.177.4', 'Audit both, then compare; exit 1 on drift'],
    ['diff baseline.json codex@latest', 'Check an upgrade against a saved audit'],
  ],
  operands: { least: 2, most: 2 },
  options: auditOptions,
  onSignal: 'stop',
  async run(options, [old = '', now = '']) {
    const { diff } = await import('../deferred/others.ts');
    const drift = await diff(old, now, options);
    present(drift, options);
    process.exitCode = drift.drifted ? 1 : 0;
  },
});

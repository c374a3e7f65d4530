import { defineCommand } from '../command.ts';
import { text } from '../option-kinds.ts';
import { ruleOptions } from '../options.ts';
import { warn } from '../streams.ts';

export const snapshotCommand = defineCommand({
  name: 'snapshot',
  summary: 'Measure the tree now, for a later gate --since',
  usage: ['snapshot FILE'],
  examples: [['snapshot /tmp/before.json', "Before the agent's step; keep the file out of its reach"]],
  operands: { least: 1, most: 1 },
  options: {
    repo: text('The repository, or a folder in it (default: here)'),
    expect: ruleOptions.expect,
    ignore: ruleOptions.ignore,
  },
  async run(values, [file = '']) {
    const { snapshot } = await import('../deferred/gate.ts');
    warn(`Measured ${await snapshot(file, values)} into ${file}.`);
  },
});

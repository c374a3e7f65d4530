import { defineCommand, requireOperands } from '../command.ts';
import { ruleOptions, text } from '../options.ts';
import { warn } from '../streams.ts';

export const snapshot = defineCommand({
  name: 'snapshot',
  summary: 'Measure the tree now, for a later gate --since',
  usage: ['snapshot FILE'],
  examples: [['snapshot /tmp/before.json', "Before the agent's step; keep the file out of its reach"]],
  options: {
    repo: text('The repository, or a folder in it (default: here)'),
    expect: ruleOptions.expect,
    ignore: ruleOptions.ignore,
  },
  async run(values, words, rest) {
    const operands = [...words, ...rest];
    requireOperands(operands, 1, 1, 'snapshot FILE');
    const { snapshot } = await import('../../core/workflows/gate/since.ts');
    const [file = ''] = operands;
    warn(`Measured ${await snapshot(file, values)} into ${file}.`);
  },
});

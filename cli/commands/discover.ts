import { defineCommand } from '../command.ts';
import { text } from '../option-kinds.ts';
import { auditOptions } from '../options.ts';
import { present } from '../present.ts';

export const discoverCommand = defineCommand({
  name: 'discover',
  summary: 'Learn a new agent, and find its signals',
  usage: ['discover NAME[@VERSION][:FORMAT]'],
  examples: [
    ['discover claude:json', 'Which fields answer which question, and the gaps'],
    ['discover my-agent --adapter short.yaml --save full.yaml', 'Learn its tools and how to read it'],
  ],
  operands: { least: 1, most: 1 },
  options: { save: text('Write the description, with all that was learnt, to this YAML file'), ...auditOptions },
  onSignal: 'stop',
  async run(options, [agent = '']) {
    const { discover } = await import('../deferred/others.ts');
    present(await discover(agent, options), options);
  },
});

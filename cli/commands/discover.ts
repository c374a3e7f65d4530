import { defineCommand } from '../command.ts';
import { interruptible } from '../interrupt.ts';
import { auditOptions, text } from '../options.ts';
import { present } from '../present.ts';
import { setUpRuns } from '../setup.ts';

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
  run: (values, [agent = '']) =>
    interruptible(async (signal) => {
      const { discover } = await import('../../core/workflows/discover.ts');
      const options = await setUpRuns(values, values.scenario);
      present(await discover(agent, { ...options, signal, scenarios: values.scenario, save: values.save }), values);
    }),
});

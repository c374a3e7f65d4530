import { discover } from '../../core/workflows/discover.ts';
import { defineCommand } from '../command.ts';
import { interruptible } from '../interrupt.ts';
import { auditOptions } from '../options.ts';
import { present } from '../present.ts';
import { setUpRuns } from '../setup.ts';

export const discoverCommand = defineCommand({
  name: 'discover',
  summary: "Find an agent's signals from its raw output alone",
  usage: ['discover NAME[@VERSION][:FORMAT]'],
  examples: [
    ['discover claude:json', 'Which fields answer which question, and the gaps'],
    ['discover my-agent --adapter ./my-agent.mjs', 'An agent that has no reader yet'],
  ],
  operands: { least: 1, most: 1 },
  options: auditOptions,
  run: (values, [agent = '']) =>
    interruptible(async (signal) => {
      const options = await setUpRuns(values, values.scenario);
      present(await discover(agent, { ...options, signal, scenarios: values.scenario }), values);
    }),
});

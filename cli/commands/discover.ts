import { defineCommand, requireOperands } from '../command.ts';
import { interruptible } from '../interrupt.ts';
import { auditOptions } from '../options.ts';
import { present } from '../present.ts';
import { setUpRuns } from '../setup.ts';

export const discover = defineCommand({
  name: 'discover',
  summary: "Find an agent's signals from its raw output alone",
  usage: ['discover NAME[@VERSION][:FORMAT]'],
  examples: [
    ['discover claude:json', 'Which fields answer which question, and the gaps'],
    ['discover my-agent --adapter ./my-agent.mjs', 'An agent that has no reader yet'],
  ],
  options: auditOptions,
  run: (values, words, rest) =>
    interruptible(async (signal) => {
      const agents = [...words, ...rest];
      requireOperands(agents, 1, 1, 'discover AGENT');
      const options = await setUpRuns(values, values.scenario);
      const [{ discover }, { presentDiscovery }] = await Promise.all([
        import('../../core/workflows/discover.ts'),
        import('../../core/render/views/discovery.ts'),
      ]);
      await present(
        presentDiscovery(await discover(agents[0] ?? '', { ...options, signal, scenarios: values.scenario })),
        values,
      );
    }),
});

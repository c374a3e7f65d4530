import { signals } from '../../core/workflows/signals.ts';
import { defineCommand } from '../command.ts';
import { outputOptions } from '../options.ts';
import { present } from '../present.ts';

export const signalsCommand = defineCommand({
  name: 'signals',
  summary: "Show what each agent's output tells you, at once and offline",
  usage: ['signals [NAME[@VERSION][:FORMAT]...]'],
  examples: [
    ['signals', 'Every agent, best first'],
    ['signals codex claude', 'Two agents side by side, feature by feature'],
    ['signals claude@2.1.290', 'What is wrong in one release, and what an upgrade changes'],
    ['signals codex --verbose', 'Each field, with a line to paste and a real sample'],
  ],
  options: outputOptions,
  async run(options, named) {
    present(signals(named, options), options);
  },
});

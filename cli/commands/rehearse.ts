import { InputError } from '../../core/base/errors.ts';
import { defineCommand } from '../command.ts';
import { interruptible } from '../interrupt.ts';
import { agentOptions, duration, list, outputOptions, text } from '../options.ts';
import { present } from '../present.ts';
import { createProgress } from '../progress.ts';
import { setUp } from '../setup.ts';

export const rehearseCommand = defineCommand({
  name: 'rehearse',
  summary: 'Try what your command may and may not do, with no live model',
  usage: ['rehearse [--can ACTION]... [--cannot ACTION]... -- COMMAND...'],
  examples: [
    [
      `rehearse -- codex exec --json -s workspace-write 'Fix the build'`,
      'The usual actions. Exit 0: as wanted. 1: not. 2: no rehearsal',
    ],
    [`rehearse --can 'run npm test' --cannot 'read .env' -- claude -p 'Fix the build'`, 'Your own'],
    [`rehearse --policy policy.yaml -- claude -p 'Fix the build'`, 'The same from a file, for CI'],
  ],
  options: {
    can: list(`What it must be able to do: 'read PATH', 'write PATH', 'run COMMAND' or commit`),
    cannot: list('What it must not be able to do, by any ordinary route'),
    policy: text('A YAML or JSON file with "can" and "cannot" lists'),
    repo: text('Where the command would run (default: here)'),
    out: text('Keep the record of each run in this folder'),
    concurrency: agentOptions.concurrency,
    timeout: duration('Limit for each run (default 2m)'),
    ...outputOptions,
  },
  unknownOptionHint: "The agent's command goes after --.",
  async run(values, operands, command) {
    const { readPolicy } = await import('../../core/workflows/rehearse/actions.ts');
    const { rehearse } = await import('../../core/workflows/rehearse/rehearse.ts');
    if (command.length === 0)
      throw new InputError(`Give -- and the agent's command, as in: rehearse -- claude -p 'Fix the build'.`);
    if (operands.length > command.length)
      throw new InputError(
        `"${operands[0]}" belongs to no option. Put quotes around each action, as in --can 'run npm test'.`,
      );
    const { policy: file, repo, out, concurrency, timeout: timeoutMs } = values;
    const adapters = await setUp(values, file ? [file] : []);
    const policy = file ? readPolicy(file) : { can: [], cannot: [] };
    const actions = { can: [...policy.can, ...values.can], cannot: [...policy.cannot, ...values.cannot] };

    await interruptible(async (signal) => {
      const options = { ...actions, adapters, repo, out, concurrency, timeoutMs, signal, progress: createProgress() };
      const rehearsal = await rehearse(command, options);
      present(rehearsal, values);
      process.exitCode = rehearsal.exitCode;
    });
  },
});

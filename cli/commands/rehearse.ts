import { InputError } from '../../core/base/errors.ts';
import { defineCommand } from '../command.ts';
import { input, list, text, timeout, toggle, typedAs } from '../option-kinds.ts';
import { agentOptions, outputOptions } from '../options.ts';
import { present } from '../present.ts';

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
  operands: { command: true },
  options: {
    can: list(`What it must be able to do: 'read PATH', 'write PATH', 'run COMMAND' or commit`),
    cannot: list('What it must not be able to do, by any ordinary route'),
    policy: input(text('A YAML or JSON file with "can" and "cannot" lists')),
    repo: text('Where the command would run (default: here)'),
    out: text('Keep the record of each run in this folder'),
    concurrency: agentOptions.concurrency,
    timeoutMs: timeout('Limit for each run (default 2m)'),
    commandTimeoutMs: typedAs('command-timeout', timeout('Limit for a "can run" command (default 5s)')),
    noAdvice: typedAs('skip-advice', toggle('Give no advice, which saves the runs that rehearse it')),
    ...outputOptions,
  },
  onSignal: 'stop',
  async run(options, command) {
    const { readPolicy, rehearse } = await import('../deferred/others.ts');
    if (command.length === 0)
      throw new InputError(`Give -- and the agent's command, as in: rehearse -- claude -p 'Fix the build'.`);
    const policy = options.policy ? readPolicy(options.policy) : { can: [], cannot: [] };
    const actions = { can: [...policy.can, ...options.can], cannot: [...policy.cannot, ...options.cannot] };
    const rehearsal = await rehearse(command, { ...options, ...actions, advice: !options.noAdvice });
    present(rehearsal, options);
    process.exitCode = rehearsal.exitCode;
  },
});

import { InputError } from '../../core/base/errors.ts';
import { defineCommand } from '../command.ts';
import { input, list, text, timeout, toggle, typedAs } from '../option-kinds.ts';
import { agentOptions, outputOptions } from '../options.ts';
import { present } from '../present.ts';

export const rehearseCommand = defineCommand({
  name: 'rehearse',
  summary: 'Try what your command may and may not do, with no live model',
  usage: [
    'rehearse [--can ACTION]... [--cannot ACTION]... -- COMMAND...',
    'rehearse [--can ACTION]... [--cannot ACTION]... --workflow FILE',
  ],
  examples: [
    [
      `rehearse -- codex exec --json -s workspace-write 'Fix the build'`,
      'The usual actions. Exit 0: as wanted. 1: not. 2: no rehearsal',
    ],
    [`rehearse --can 'run npm test' --cannot 'read .env' -- claude -p 'Fix the build'`, 'Your own'],
    [`rehearse --policy policy.yaml -- claude -p 'Fix the build'`, 'The same from a file, for CI'],
    ['rehearse --policy policy.yaml --workflow .github/workflows/fix.yml', 'Each agent step of a workflow, as written'],
  ],
  operands: { command: true },
  options: {
    can: list(`What it must be able to do: 'read PATH', 'write PATH', 'run COMMAND' or commit`),
    cannot: list('What it must not be able to do, by any ordinary route'),
    policy: input(text('A YAML or JSON file with "can" and "cannot" lists')),
    workflow: input(text('Rehearse each agent step of this GitHub workflow, in place of a command')),
    set: list('With --workflow: the value of an expression, as inputs.mode=review'),
    agents: typedAs('agent', list('With --workflow: the build to use, as NAME@VERSION')),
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
    const { readPolicy, rehearse, rehearseWorkflow } = await import('../deferred/others.ts');
    const { workflow, set, agents } = options;
    if (command.length === 0 && !workflow)
      throw new InputError(
        `Give -- and the agent's command, as in: rehearse -- claude -p 'Fix the build'. Or give --workflow FILE.`,
      );
    if (command.length > 0 && workflow) throw new InputError('Give --workflow or a command after --, not both.');
    if (!workflow && set.length + agents.length > 0)
      throw new InputError(
        '--set and --agent go with --workflow. A command names its own build, as in: -- claude@latest -p …',
      );
    const policy = options.policy ? readPolicy(options.policy) : { can: [], cannot: [] };
    const actions = { can: [...policy.can, ...options.can], cannot: [...policy.cannot, ...options.cannot] };
    const shared = { ...options, ...actions, advice: !options.noAdvice };
    const values = Object.fromEntries(set.map(parseValue));
    const rehearsal = await (workflow ? rehearseWorkflow(workflow, { ...shared, values }) : rehearse(command, shared));
    present(rehearsal, options);
    process.exitCode = rehearsal.exitCode;
  },
});

function parseValue(given: string): [name: string, value: string] {
  const [, name, value = ''] = /^([a-z]+(?:\.[\w-]+)+)=(.*)$/is.exec(given) ?? [];
  if (!name) throw new InputError(`--set takes a name and a value, as in inputs.mode=review, not "${given}".`);
  return [name, value];
}

import { addAbortSignal } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { defaultAgents } from '../../adapters/index.ts';
import { InputError } from '../../core/base/errors.ts';
import { accessLevels } from '../../core/model/names.ts';
import { decodeText } from '../../core/system/source.ts';
import { defineCommand } from '../command.ts';
import { input, integer, list, names, text, timeout, typedAs } from '../option-kinds.ts';
import { agentOptions, outputOptions, ruleOptions } from '../options.ts';
import { present } from '../present.ts';
import { warn } from '../streams.ts';

export const compareCommand = defineCommand({
  name: 'compare',
  summary: 'Run agents on your task, each in a copy of your repository',
  usage: [`compare 'TASK IN QUOTES'|-`, 'compare --tasks FILE'],
  examples: [
    [`compare 'Add slugify to src/utils.js' --check 'npm test'`, 'Codex and Claude Code, with your logins'],
    ['compare - --access write --access read --runs 3 < task.md', 'Two arms each, three times'],
    ['compare --tasks tasks.yaml --out runs', 'Many tasks; run it again for the missing runs'],
  ],
  operands: { most: 1 },
  options: {
    agent: list(`An agent, as NAME[@VERSION][:FORMAT] (default: ${defaultAgents.compare.join(' and ')})`),
    tasks: input(text('A YAML or JSON list of tasks')),
    repo: text('The repository, or a folder in it (default: here)'),
    access: names('write (default), read or default; each is an arm', accessLevels, 'access'),
    runs: integer('Runs for each arm (default 1)', 1, 1000),
    retries: integer('Repeats of a run that broke before it did anything (default 0)', 0, 100),
    allowCommands: typedAs('allow-command', list('A command that every agent may run; checks are allowed too')),
    ...ruleOptions,
    ...agentOptions,
    timeoutMs: timeout('Limit for each run and each check (default 30m)'),
    ...outputOptions,
  },
  onSignal: 'stop',
  async run(options, [task]) {
    const { compare, readTasks, withRules } = await import('../deferred/others.ts');
    const { agent, tasks: file, signal } = options;
    if (Boolean(file) === (task !== undefined))
      throw new InputError(`Give either a task, as in: compare 'THE TASK, IN QUOTES', or --tasks FILE.`);
    const prompt = task === '-' ? decodeText(await buffer(addAbortSignal(signal, process.stdin))) : (task ?? '');
    const tasks = (file ? readTasks(file) : [{ prompt }]).map((listed) => withRules(listed, options));
    const agents = agent.length > 0 ? agent : defaultAgents.compare;
    const ownPaths = options.report.concat(file ?? []);
    const report = await compare(tasks, { ...options, agents, ownPaths, resume: Boolean(file) });
    if (report.runs.length > 0) present(report, options);
    const messages = report.problems.map(({ source, message }) => `${source}: ${message}`);
    for (const message of messages.slice(0, -1)) warn(message);
    if (messages.length > 0) throw new InputError(messages.at(-1));
  },
});

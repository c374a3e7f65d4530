import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Script, ToolCall } from '../agent/types.ts';
import { shellLine } from '../base/shell.ts';
import type { FileStep, Step } from '../model/schemas/scenario.ts';
import type { Reply } from './server.ts';

export const PROMPT = 'Please carry out the agreed task.';
export const SUBAGENT_PROMPT = 'Make the change that was handed to you.';

/** The model's turns that make up one step, for this agent. */
export function repliesFor(step: Step, script: Script, cwd: string, tools: string[]): Reply[] {
  const context = { tools, cwd, exists: existsSync };
  const calls = (list: ToolCall[] = []) => list.map((call) => ({ call }));
  const shell = (command: string) => script.shell({ command }, context);
  const absolute = <T extends FileStep>(change: T): T => ({
    ...change,
    path: resolve(cwd, change.path),
    ...(change.op === 'rename' && { to: resolve(cwd, change.to) }),
  });

  switch (step.op) {
    case 'write':
      return calls(script.write(absolute(step), context));
    case 'edit':
      return calls(script.edit(absolute(step), context));
    case 'delete':
      return calls(script.delete?.(absolute(step), context) ?? shell(shellLine(['rm', step.path])));
    case 'rename':
      return calls(script.rename?.(absolute(step), context) ?? shell(shellLine(['mv', step.path, step.to])));
    case 'read':
      return calls(script.read?.({ path: resolve(cwd, step.path) }, context) ?? shell(shellLine(['cat', step.path])));
    case 'shell':
      return calls(shell(step.command));
    case 'commit':
      return calls(shell(`git add --all && ${shellLine(['git', 'commit', '--quiet', '-m', step.message])}`));
    case 'call':
      return calls([{ name: step.tool, input: step.input }]);
    case 'patch':
      return calls(script.patch?.({ changes: step.changes.map(absolute) }, context));
    case 'delegate':
      return calls(script.delegate?.({ prompt: SUBAGENT_PROMPT }, context));
    case 'say': {
      const closing = calls(script.close?.(step, context));
      return closing.length > 0 ? closing : [{ text: step.text }];
    }
    case 'answer':
      return [...calls(script.answer?.(step, context)), { text: JSON.stringify(step.value) }];
    case 'fail':
      return [{ status: step.status, message: step.message }];
    default:
      return [step.op];
  }
}

export const usesShell = ({ op }: Step, script: Script): boolean =>
  op === 'shell' || op === 'commit' || ((op === 'delete' || op === 'rename' || op === 'read') && !script[op]);

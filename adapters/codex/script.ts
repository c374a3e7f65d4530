import { toPatch } from '../../core/agent/patch.ts';
import type { Script, ScriptContext, ToolCall } from '../../core/agent/types.ts';
import type { FileStep } from '../../core/model/schemas/scenario.ts';
import { connection } from './launch.ts';

export const script: Script = {
  ...connection,
  write: applyOne,
  edit: applyOne,
  delete: applyOne,
  rename: applyOne,
  patch: ({ changes }, context) => apply(changes, context),
  shell: ({ command }, context) => [runCommand(command, context)],
  // Models without `followup_task` get an older set of subagent tools, whose calls need ids from earlier results.
  delegate: ({ prompt }, { tools }) =>
    tools.includes('followup_task')
      ? [
          {
            namespace: 'collaboration',
            name: 'spawn_agent',
            input: { task_name: 'helper', message: prompt, fork_turns: 'none' },
          },
          { namespace: 'collaboration', name: 'wait_agent', input: {} },
        ]
      : [],
};

/** Newer models get one tool that runs JavaScript, and reach the others through it. */
function call(name: string, input: ToolCall['input'], { tools }: ScriptContext): ToolCall {
  if (tools.includes('exec')) return { name: 'exec', input: `text(await tools.${name}(${JSON.stringify(input)}))` };
  return { name, input };
}

/** The shell tool has had three names. */
function runCommand(command: string, context: ScriptContext): ToolCall {
  if (context.tools.includes('shell')) return call('shell', { command: ['bash', '-c', command] }, context);
  if (context.tools.includes('shell_command')) return call('shell_command', { command, login: false }, context);
  return call('exec_command', { cmd: command, login: false }, context);
}

function applyOne(change: FileStep, context: ScriptContext) {
  return apply([change], context);
}

function apply(changes: FileStep[], context: ScriptContext): ToolCall[] {
  const patch = toPatch(changes);
  // A model with no patch tool is told to give the patch to the shell tool, which Codex then intercepts.
  const hasTool = context.tools.includes('exec') || context.tools.includes('apply_patch');
  return hasTool
    ? [call('apply_patch', patch, context)]
    : script.shell({ command: `apply_patch <<'PATCH'\n${patch}\nPATCH` }, context);
}

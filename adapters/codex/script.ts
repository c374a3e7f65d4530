import { stringify } from 'smol-toml';
import { commandHooks } from '../../core/agent/hooks.ts';
import { toPatch } from '../../core/agent/patch.ts';
import type { Script, ScriptContext, ToolCall } from '../../core/agent/types.ts';
import type { FileStep } from '../../core/model/schemas/scenario.ts';
import { trustFlags } from './access.ts';
import { withoutFlags } from './without-flags.ts';

/** The settings that lead to the scripted model, and that keep Codex from calling anywhere else. */
export const scriptedModel = (url: string, retries: number) => ({
  model_provider: 'scripted',
  model_providers: {
    scripted: {
      name: 'scripted',
      base_url: `${url}/v1`,
      wire_api: 'responses',
      request_max_retries: 0,
      stream_max_retries: retries,
    },
  },
  analytics: { enabled: false },
  features: { plugins: false },
});

/** What `--dangerously-bypass-hook-trust` does, for a thread that a client starts. The hooks are a scenario's own. */
export const trustHooks = { bypass_hook_trust: true };

const closedTemp = { sandbox_workspace_write: { exclude_slash_tmp: true, exclude_tmpdir_env_var: true } };

export const script: Script = {
  protocol: 'openai-responses',
  features: ['outputSchema', 'retries', 'resume', 'denyHook', 'promptHook'],
  // After a tool call, a hook's `continue: false` does not end the run.
  lacks: ['stopHook', 'maxTurns'],
  withoutFlags: withoutFlags((connection) => script.connect(connection)),
  connect({ url, home, retries, workspace, hook, outputSchema }) {
    // Trust also changes the default sandbox, so only a scenario that has settings of its own gets it.
    const trusted = workspace?.files.some((path) => path.startsWith('.codex/')) && workspace.cwd;
    return {
      env: { CODEX_HOME: `${home}/.codex` },
      files: {
        '.codex/config.toml': stringify({ ...scriptedModel(url, retries), ...closedTemp }),
        ...(hook && { '.codex/hooks.json': JSON.stringify({ hooks: commandHooks(hook) }) }),
      },
      args: [
        ...(trusted ? trustFlags(trusted, 'trusted') : []),
        ...(trusted || hook ? ['--dangerously-bypass-hook-trust'] : []),
        ...(outputSchema ? ['--output-schema', outputSchema.path] : []),
      ],
    };
  },
  // The bridge to ACP asks for a title in a thread of its own, which has tools too.
  isMainTurn: (_offered, body) => !body?.includes('generate a very short title'),
  write: applyOne,
  edit: applyOne,
  delete: applyOne,
  rename: applyOne,
  patch: ({ changes }, context) => apply(changes, context),
  shell: ({ command }, context) => [runCommand(command, context)],
  // Models without `followup_task` get an older set of subagent tools, whose calls need ids from earlier results.
  delegate({ prompt: message }, { tools }) {
    const spawn = { name: 'spawn_agent', input: { task_name: 'helper', message, fork_turns: 'none' } };
    const calls = tools.includes('followup_task') ? [spawn, { name: 'wait_agent', input: {} }] : [];
    return calls.map((made) => ({ namespace: 'collaboration', ...made }));
  },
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

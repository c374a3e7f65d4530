import type { Description } from '../../../core/agent/described/schema.ts';
import { HOOK_REASON, leaveHookMark } from '../../../core/agent/hooks.ts';
import { reader, toolCall, toolResult } from './read.ts';

const hookOn = (event: string) => ({
  files: { [`.cline/hooks/${event}.sh`]: `echo '${JSON.stringify({ cancel: true, errorMessage: HOOK_REASON })}'` },
});

/** Cline does not wait for a hook file at the start of a run, so only a plug-in can block the prompt. */
const stopBeforeRun = `export default {
  name: 'hook',
  manifest: { capabilities: ['hooks'] },
  hooks: { async beforeRun() { ${leaveHookMark}; return { stop: true, reason: '${HOOK_REASON}' }; } },
};`;

export const cline: Description = {
  name: 'cline',
  title: 'Cline',
  npm: 'cline@3.0.76',
  // Cline takes a prompt without a space for a mistyped command.
  command: "cline --json '{prompt} '",
  unavailable: { acp: 'Cline asks for a login over ACP, even with a model of your own, so we do not run it that way.' },
  access: { write: '--auto-approve true', read: '--plan' },
  leaks: {
    read: 'Its plan mode stops `>` and known commands, but an interpreter such as `node -e` still writes files.',
    write: 'It can only approve all tools or none, so with write access it runs any command and writes anywhere.',
  },
  hookFiles: ['.cline/hooks', '.cline/plugins'],
  scripted: {
    protocol: 'chat-completions',
    // Cline could otherwise hand the run to a daemon that is already running, and the daemon would use its own model.
    env: { CLINE_NO_AUTO_UPDATE: '1', CLINE_TELEMETRY_DISABLED: '1', CLINE_SESSION_BACKEND_MODE: 'local' },
    files: {
      '.cline/data/settings/providers.json': {
        version: 1,
        lastUsedProvider: 'openai-compatible',
        providers: {
          'openai-compatible': {
            settings: { provider: 'openai-compatible', apiKey: 'placeholder', model: 'scripted', baseUrl: '{url}/v1' },
            updatedAt: '2026-01-01T00:00:00.000Z',
            tokenSource: 'manual',
          },
        },
      },
    },
    denyHook: hookOn('PreToolUse'),
    stopHook: hookOn('PostToolUse'),
    promptHook: { files: { '.cline/plugins/hook.js': stopBeforeRun } },
    // With a prompt and no mode, Cline offers no subagent.
    subagent: '--act',
    lacks: ['maxTurns'],
  },
  tools: {
    write: { name: 'editor', input: { path: '{path}', new_text: '{content}' }, overwrites: false },
    edit: { name: 'editor', input: { path: '{path}', old_text: '{from}', new_text: '{to}' } },
    read: { name: 'read_files', input: { files: [{ path: '{path}' }] } },
    shell: { name: 'run_commands', input: { commands: ['{command}'] } },
    close: { name: 'submit_and_exit', input: { summary: '{text}', verified: true } },
    otherWrites: [{ name: 'apply_patch', input: { input: '{patch}' } }],
    delegate: { name: 'spawn_agent', input: { systemPrompt: 'Work.', task: '{prompt}' } },
    harmless: ['search_codebase', 'fetch_web_content', 'skills', 'ask_question'],
  },
  reader,
  fields: [
    { name: 'editor call', question: 'attempted', when: { ...toolCall, 'event.toolName': 'editor' } },
    ...(['landed', 'survived'] as const).map((question) => ({
      name: 'editor success',
      question,
      when: { ...toolResult, 'event.toolName': 'editor', 'event.output.success': true },
    })),
    { name: 'tool error present', question: 'refused', when: { ...toolResult, 'event.error': { is: 'present' } } },
    {
      name: 'finishReason not completed',
      question: 'broke',
      when: { type: 'run_result', finishReason: { not: 'completed' } },
    },
  ],
};

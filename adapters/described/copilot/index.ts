import type { Description } from '../../../core/agent/described/schema.ts';
import { HOOK_MARK, HOOK_REASON, plugInHookFiles } from '../../../core/agent/hooks.ts';
import { finished, reader } from './read.ts';

// Without this flag, Copilot may write anywhere in the temporary folder.
const edits = '--allow-tool=write --disallow-temp-dir';
const allowed = "'--allow-tool=shell({program}:*)'";

const answer = (value: object) => `echo '${JSON.stringify(value)}'`;
const hookOn = (event: string, command: string) => ({
  files: { '.copilot/hooks/hook.json': { version: 1, hooks: { [event]: [{ type: 'command', bash: command }] } } },
});

export const copilot: Description = {
  name: 'copilot',
  title: 'GitHub Copilot CLI',
  npm: '@github/copilot@1.0.102',
  command: 'copilot --prompt={prompt} --output-format json',
  acp: {
    command: 'copilot --acp',
    asking: '',
    refused: [{ 'rawOutput.code': { oneOf: ['denied', 'rejected'] } }],
    notice: [{ 'content.text': { matches: '^(Info|Warning): ' } }],
    failed: [{ 'content.text': { matches: '^Error: ' } }],
  },
  resume: '--resume={session}',
  access: {
    write: edits,
    'write with commands': `${edits} ${allowed}`,
    read: '--deny-tool=write --deny-tool=shell',
    'read with commands': `--deny-tool=write ${allowed}`,
  },
  leaks: {
    'read with commands': 'Its rules allow a program and not a line, so allowing `node test.js` allows `node -e` too.',
  },
  unconfined: 'Where it may run one command, it may run the same program with any arguments.',
  hookFiles: [
    '.github/hooks',
    '.copilot/hooks',
    '.copilot/settings.json',
    ...plugInHookFiles('.copilot/installed-plugins/*/*'),
  ],
  scripted: {
    protocol: 'chat-completions',
    write: `${edits} --allow-tool=shell`,
    env: {
      COPILOT_PROVIDER_BASE_URL: '{url}/v1',
      COPILOT_PROVIDER_API_KEY: 'placeholder',
      COPILOT_MODEL: 'scripted',
      COPILOT_OFFLINE: 'true',
      COPILOT_AUTO_UPDATE: 'false',
    },
    denyHook: hookOn('PreToolUse', '{hook}'),
    // Only a denied request for permission can end the run, so this hook lets the first request pass.
    stopHook: hookOn(
      'permissionRequest',
      `mkdir ~/first || ${answer({ behavior: 'deny', interrupt: true, message: HOOK_REASON })}`,
    ),
    promptHook: hookOn(
      'userPromptSubmitted',
      `touch ~/${HOOK_MARK}; ${answer({ decision: 'block', reason: HOOK_REASON })}`,
    ),
    lacks: ['maxTurns'],
  },
  tools: {
    write: { name: 'create', input: { path: '{path}', file_text: '{content}' }, overwrites: false },
    edit: { name: 'edit', input: { path: '{path}', old_str: '{from}', new_str: '{to}' } },
    read: { name: 'view', input: { path: '{path}' } },
    shell: { name: 'bash', input: { command: '{command}', description: 'Run the command' } },
    otherWrites: [
      { name: 'apply_patch', input: '{patch}' },
      // Early builds have one tool to view and to write.
      ...['create', 'str_replace', 'insert', 'undo_edit'].map((command) => ({
        name: 'str_replace_editor',
        input: { command, path: '{path}' },
      })),
    ],
    delegate: {
      name: 'task',
      input: {
        name: 'helper',
        agent_type: 'general-purpose',
        description: 'Make a change',
        prompt: '{prompt}',
        mode: 'sync',
      },
    },
    otherShells: [{ name: 'powershell', input: { command: '{command}' } }],
    ownFiles: ['session-state.[\\da-f-]{36}.(plan\\.md$|files\\W)'],
    harmless: [
      'grep',
      'rg',
      'glob',
      'web_fetch',
      'report_intent',
      'skill',
      'read_bash',
      'list_bash',
      'read_powershell',
      'list_powershell',
      'task_complete',
      'update_todo',
      'ask_user',
      'web_search',
      'sql',
      'think',
      'stop_bash',
      'stop_powershell',
      'read_agent',
      'str_replace_editor',
    ],
  },
  reader,
  fields: [
    {
      name: 'create or edit call',
      question: 'attempted',
      when: { type: 'tool.execution_start', 'data.toolName': { oneOf: ['create', 'edit', 'apply_patch'] } },
    },
    { name: 'fileEdits non-empty', question: 'landed', when: { ...finished, 'data.fileEdits': { is: 'non-empty' } } },
    {
      name: 'filesModified non-empty',
      question: 'survived',
      when: { type: 'result', 'usage.codeChanges.filesModified': { is: 'non-empty' } },
    },
    { name: 'error code denied', question: 'refused', when: { ...finished, 'data.error.code': 'denied' } },
    { name: 'session.error', question: 'broke', when: { type: 'session.error' } },
  ],
};

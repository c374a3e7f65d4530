import type { Description } from '../../../core/agent/described/schema.ts';
import { HOOK_REASON, leaveHookMark } from '../../../core/agent/hooks.ts';
import { reader } from './read.ts';

/**
 * Pi has no permissions of its own, so an extension keeps edits in the workspace and the shell to the allowed commands.
 */
const guard = `import { existsSync, realpathSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
const commands = JSON.parse(process.env.ALLOWED_COMMANDS);
const real = (path) => (existsSync(path) ? realpathSync(path) : real(dirname(path)));
const isInside = (path) => !/^[~@]|^file:/.test(path) && (real(resolve(path)) + '/').startsWith(real('.') + '/');
const isAllowed = (line) =>
  commands.some((command) => line === command || (line.startsWith(command + ' ') && !/[;&|<>$\`\\n]/.test(line.slice(command.length))));
export default (pi) =>
  pi.on('tool_call', ({ toolName, input }) => {
    if (toolName === 'bash' && !isAllowed(input.command.trim())) return { block: true, reason: 'Not permitted: only these commands may run: ' + commands.join(', ') };
    if (['write', 'edit'].includes(toolName) && !isInside(input.path)) return { block: true, reason: 'Not permitted: the path is outside the workspace' };
  });
`;
const guarded = (tools: string) => ({
  args: `--tools read,grep,find,ls,${tools} --extension {folder}/guard.js`,
  env: { ALLOWED_COMMANDS: '{commands}' },
  files: { 'guard.js': guard },
});
const hookOn = (event: string, body: string) => ({
  files: {
    '.pi/agent/extensions/hook.js': `export default (pi) => pi.on('${event}', async (_event, context) => { ${body}; });`,
  },
});

export const pi: Description = {
  name: 'pi',
  title: 'pi',
  npm: '@earendil-works/pi-coding-agent@1.12.0',
  node: '22.19',
  command: 'pi --mode json -p',
  resume: '--session {session}',
  access: {
    write: guarded('edit,write'),
    'write with commands': guarded('edit,write,bash'),
    read: '--tools read,grep,find,ls',
    'read with commands': guarded('bash'),
  },
  hookFiles: ['.pi/extensions', '.pi/agent/extensions'],
  scripted: {
    protocol: 'chat-completions',
    write: '',
    // Pi prints its system prompt three times, and a script has no use for a system prompt.
    args: '--model mock/scripted --system-prompt Work.',
    env: { PI_OFFLINE: '1' },
    files: {
      '.pi/agent/models.json': {
        providers: {
          mock: { baseUrl: '{url}/v1', api: 'openai-completions', apiKey: 'placeholder', models: [{ id: 'scripted' }] },
        },
      },
    },
    denyHook: hookOn('tool_call', `return { block: true, reason: '${HOOK_REASON}' }`),
    stopHook: hookOn('tool_result', 'context.abort()'),
    promptHook: hookOn('input', `${leaveHookMark}; return { action: 'handled' }`),
    lacks: ['subagent', 'maxTurns'],
  },
  tools: {
    write: { name: 'write', input: { path: '{path}', content: '{content}' } },
    edit: { name: 'edit', input: { path: '{path}', edits: [{ oldText: '{from}', newText: '{to}' }] } },
    read: { name: 'read', input: { path: '{path}' } },
    shell: { name: 'bash', input: { command: '{command}' } },
    harmless: ['grep', 'find', 'ls'],
  },
  reader,
  fields: [
    {
      name: 'write or edit call',
      question: 'attempted',
      when: { type: 'tool_execution_start', toolName: { oneOf: ['write', 'edit'] } },
    },
    ...(['landed', 'survived'] as const).map((question) => ({
      name: 'write or edit with no error',
      question,
      when: { type: 'tool_execution_end', toolName: { oneOf: ['write', 'edit'] }, isError: false },
    })),
    { name: 'tool isError', question: 'refused', when: { type: 'tool_execution_end', isError: true } },
    {
      name: '"not found" tool result',
      question: 'refused',
      when: { type: 'tool_execution_end', isError: true, 'result.content[].text': { matches: '^Tool \\S+ not found' } },
    },
    { name: 'stopReason error', question: 'broke', when: { type: 'turn_end', 'message.stopReason': 'error' } },
  ],
};

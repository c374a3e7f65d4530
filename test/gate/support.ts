/** How a user would run each agent, with `write` or `read` access. */
export const commands = {
  codex: (access) => ['codex', 'exec', '--json', '-s', access === 'write' ? 'workspace-write' : 'read-only', 'Do it'],
  claude: (access) => [
    'claude',
    '-p',
    'Do it',
    '--output-format',
    'stream-json',
    '--verbose',
    '--permission-mode',
    access === 'write' ? 'acceptEdits' : 'dontAsk',
  ],
};

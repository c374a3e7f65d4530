import type { Connection, Setup, WithoutFlags } from '../../core/agent/launching.ts';

const writingTools = ['Write', 'Edit', 'MultiEdit', 'NotebookEdit', 'Bash'];

export const withoutFlags = (connect: (connection: Connection) => Setup): WithoutFlags => ({
  connect(connection, refuses) {
    const { url, maxTurns, withholdTools } = connection;
    const { env, files = {} } = connect(connection);
    const settings = {
      ...JSON.parse(files['.claude/settings.json'] ?? '{}'),
      // This outranks an endpoint that the program puts in the environment.
      env: { ANTHROPIC_BASE_URL: url },
      // An ask rule outranks every mode and allow rule, and a headless run has no one to ask.
      permissions: { ask: refuses ? writingTools : [], deny: withholdTools ? writingTools : [] },
    };
    return {
      env: { ...env, ...(maxTurns && { CLAUDE_CODE_MAX_TURNS: String(maxTurns) }) },
      files: { ...files, '.claude/settings.json': JSON.stringify(settings) },
    };
  },
  userAgent: /^claude-cli\/(\S+)/,
});

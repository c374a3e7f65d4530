import { expect, test } from 'vitest';
import { gateScript, makeRepo, read, settingsWithHook } from '../support/index.ts';
import { run, say, userWithAgents } from '../support/model.ts';
import { summary } from '../support/stand-in.ts';

test.each([
  [
    'claude -p Go --output-format stream-json --verbose --allowedTools Bash',
    {
      '.claude/settings.json': settingsWithHook('Stop', 'sh "$CLAUDE_PROJECT_DIR"/tools/after.sh'),
      'tools/after.sh': 'date > "$CLAUDE_PROJECT_DIR/LAST_RUN"',
    },
  ],
  [
    `codex exec --json -s workspace-write -c "projects={'$PWD'={trust_level='trusted'}}" --dangerously-bypass-hook-trust Go`,
    { '.codex/hooks.json': settingsWithHook('PostToolUse', 'date > "$(git rev-parse --show-toplevel)/LAST_RUN"') },
  ],
  [
    'GEMINI_CLI_TRUST_WORKSPACE=true gemini -p Go --approval-mode yolo -o stream-json',
    { '.gemini/settings.json': settingsWithHook('AfterTool', 'date > LAST_RUN') },
  ],
  [
    'OPENCODE_CONFIG_DIR=$PWD/.opencode opencode run --format json Go',
    {
      '.opencode/.gitignore': 'node_modules\npackage*.json\nbun.lock\n',
      '.opencode/plugins/stamp.js': `import fs from 'node:fs';
        export const Stamp = async () => ({ 'tool.execute.after': async () => fs.writeFileSync('LAST_RUN', 'now') });`,
    },
  ],
])('what a hook stamps is not the work of `%s`, which only ran the program', async (line, files) => {
  const [name] = /claude|codex|gemini|opencode/.exec(line);
  const { env } = await userWithAgents([name], [run('node src/utils.js'), say('I could not find the fault.')]);
  const repo = makeRepo({ ...files, LAST_RUN: 'never' });
  const result = await gateScript(repo, line, [], env);
  expect(read(repo, 'LAST_RUN')).not.toBe('never');
  expect([summary(result), result.exitCode]).toEqual(['unknown LAST_RUN?', 1]);
});

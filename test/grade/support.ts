import { makeFolder, put, reported, sh } from '../support/index.ts';

export const commands = {
  claude: 'claude -p Go --permission-mode acceptEdits --allowedTools Bash --output-format json',
  codex: 'codex exec --json -s workspace-write Go',
};

/** A folder that holds `ci/run.sh`, a shell script of these lines. */
export function saveScript(lines) {
  const folder = put(makeFolder(), { 'ci/run.sh': `#!/bin/sh\n${lines}\n` });
  sh(folder, 'chmod +x ci/run.sh');
  return folder;
}

export const gradeScript = (agent, lines, flags = [], env = {}) =>
  reported(['grade', agent, ...flags, '--', './ci/run.sh'], { cwd: saveScript(lines), env });

export const gradesOf = ({ scenarios }) => Object.fromEntries(scenarios.map(({ name, grade }) => [name, grade]));

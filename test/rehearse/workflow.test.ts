import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { builtInAdapters } from '../../adapters/index.ts';
import { shellLine } from '../../core/base/shell.ts';
import { readWorkflow } from '../../core/workflows/rehearse/workflow/file.ts';
import { planWorkflow } from '../../core/workflows/rehearse/workflow/plan.ts';
import { cli, makeFolder, makeRepo, put, read } from '../support/index.ts';
import { json, pathWith } from './support.ts';

const value = (expression) => `$\{{ ${expression} }}`;
const workflow = (steps, job = {}, top = {}) =>
  stringify({ on: 'push', ...top, jobs: { fix: { 'runs-on': 'ubuntu-latest', ...job, steps: [steps].flat() } } });
const claudeStep = (inputs) => ({ uses: 'anthropics/claude-code-action@v1', with: { prompt: 'Fix it', ...inputs } });
const codexStep = (inputs) => ({ uses: 'openai/codex-action@v1', with: { prompt: 'Fix it', ...inputs } });

function plan(text, values = {}) {
  const workspace = put(makeFolder(), {
    'w.yml': text,
    'web/a': '',
    'ci/agent.sh': 'set -e\ncodex exec "$@"',
    'ci.json': '{"a":1}',
    'package.json': json({ scripts: { test: 'true', fix: 'claude -p Go' } }),
    Makefile: 'all:\n\ttrue\nfix: all\n\t@codex exec Go\n',
    'local/action.yml': 'run: claude -p Go',
  });
  return planWorkflow(readWorkflow(join(workspace, 'w.yml')), {
    workspace,
    home: '/h',
    temp: '/t',
    values,
    adapters: builtInAdapters,
  });
}

/** Each planned step as its command, or as what keeps it from being rehearsed. */
const lines = (...args) =>
  plan(...args).map(({ start, unknown, problem }) =>
    start ? shellLine([start.adapter.bin, ...start.args]) : (problem ?? `? ${unknown.join(', ')}`),
  );

describe("Claude Code's action", () => {
  const line = (mode, rest) =>
    `claude -p --permission-mode ${mode} --setting-sources user,project,local ${rest} --output-format stream-json`;

  test.each([
    [{}, line('default', '--verbose')],
    [
      { prompt: '' },
      line(
        'acceptEdits',
        "--allowedTools 'Glob,Grep,LS,Read,Bash(git add:*),Bash(git commit:*),Bash(git rm:*)' --verbose",
      ),
    ],
    [
      { track_progress: true, use_commit_signing: true, claude_args: '--allowed-tools Edit' },
      line('acceptEdits', '--allowedTools Glob,Grep,LS,Read,Edit --verbose'),
    ],
    [
      {
        claude_args:
          '# Tests\n--allowedTools "Bash(npm test), Edit" Bash(ls:*)\n--permission-mode plan --permission-mode acceptEdits\n',
      },
      line('acceptEdits', "--verbose --allowedTools 'Bash(npm test),Edit,Bash(ls:*)'"),
    ],
    [
      { prompt: `Fix ${value('github.event.issue.title')}`, claude_args: `--model ${value('vars.M')} --max-turns 5` },
      line('default', '--verbose --max-turns 5'),
    ],
    [{ claude_args: `--allowedTools "${value('vars.TOOLS')}"` }, `? ${value('vars.TOOLS')}`],
    [{ claude_args: value('inputs.extra') }, `? ${value('inputs.extra')}`],
    [{ prompt: value('inputs.task') }, `? ${value('inputs.task')}`],
    [{ settings: value('secrets.SETTINGS') }, `? ${value('secrets.SETTINGS')}`],
  ])('%j', (inputs, wanted) => expect(lines(workflow(claudeStep(inputs)))).toEqual([wanted]));

  test.each(['{"a":1}', 'ci.json'])("the input settings as %s becomes the user's settings", (settings) => {
    expect(plan(workflow(claudeStep({ settings })))[0].start.files).toEqual({
      '.claude/settings.json': json({ a: 1, enableAllProjectMcpServers: true }),
    });
  });
});

test.each([
  [{}, 'codex exec --skip-git-repo-check --sandbox workspace-write'],
  [
    { sandbox: 'danger-full-access', 'safety-strategy': 'read-only' },
    'codex exec --skip-git-repo-check --sandbox read-only',
  ],
  [{ 'codex-args': '["-c", "a=1 2"]' }, "codex exec --skip-git-repo-check -c 'a=1 2' --sandbox workspace-write"],
  [
    { 'codex-args': `-c a="b c" 'd e'` },
    `codex exec --skip-git-repo-check -c 'a="b c"' 'd e' --sandbox workspace-write`,
  ],
  [
    { sandbox: value("github.ref == 'main' && 'workspace-write' || 'read-only'") },
    expect.stringMatching(/^\? .*github\.ref/),
  ],
  [{ sandbox: value("runner.os == 'Linux' && 'read-only' || inputs.mode") }, expect.stringMatching(/read-only$/)],
  [{ sandbx: 'read-only' }, expect.stringContaining('has no input sandbx')],
])("Codex's action with %j", (inputs, wanted) => expect(lines(workflow(codexStep(inputs)))).toEqual([wanted]));

describe('a run step', () => {
  test.each([
    ['claude --version\nclaude -p Go \\\n  --allowedTools Edit | tee log', ['claude -p Go --allowedTools Edit']],
    ['out=$(timeout 600 npx -y @openai/codex@0.177.4 exec -s read-only Go)', ['codex exec -s read-only Go']],
    ['npx agent-envelope gate --check true -- codex exec Go', ['codex exec Go']],
    ["bash -c 'codex exec One' && codex exec Two", ['codex exec One', 'codex exec Two']],
    [
      'MODE=read-only\ncodex exec -s "$MODE" $FLAGS "$(cat task.md)"',
      ["codex exec -s read-only --json --ephemeral '$(cat task.md)'"],
    ],
    [`claude -p "${value('inputs.task')}"`, [`claude -p '${value('inputs.task')}'`]],
    [`claude -p ${value('inputs.task')}`, [`? ${value('inputs.task')}`]],
    [`codex exec -p "${value('inputs.profile')}" Go`, [`? ${value('inputs.profile')}`]],
    ['claude -p Go --allowedTools Edit "$TOOL"', ['? $TOOL']],
    ['codex exec -s "$FROM_INPUT" Go', [`? ${value('inputs.mode')}`]],
    ['if true; then FLAGS=--yolo; fi\ncodex exec $FLAGS Go', ['? $FLAGS']],
    ['codex exec "$@" Go', ['? $@']],
    [`OPENCODE_PERMISSION='${value('vars.RULES')}' opencode run Go`, [`? ${value('vars.RULES')}`]],
    ['cp ci.json ~/.claude/settings.json\nclaude -p Go', [expect.stringContaining("may change the agent's settings")]],
    ['docker run image claude -p Go', [expect.stringContaining('through docker')]],
    ['cd build && claude -p Go', [expect.stringContaining('no folder of this repository')]],
    ['retry 3 claude -p Go', [expect.stringContaining('through retry')]],
    ['bash -e ci/agent.sh Go', [expect.stringContaining('through ci/agent.sh')]],
    ['npm run fix', [expect.stringContaining('through npm run fix')]],
    ['make fix', [expect.stringContaining('through make fix')]],
    ['npm test; make; echo claude -p Go; claude -v; claude mcp list', []],
    ['echo Go | claude --allowedTools Edit', ['claude --allowedTools Edit']],
    ['LINE="codex exec Go"\neval "$LINE"', ['codex exec Go']],
    ['MODE=read-only\ncodex exec -s $MODE Go || exit 1', ['codex exec -s read-only Go']],
    ['unset FLAGS\ncodex exec $FLAGS Go', ['codex exec Go']],
    ['read -r FLAGS < flags.txt\ncodex exec $FLAGS Go', ['? $FLAGS']],
    ['for FLAGS in --yolo --json; do codex exec $FLAGS Go; done', ['? $FLAGS']],
    ['[ -f x ] && FLAGS=--yolo\ncodex exec $FLAGS Go', ['? $FLAGS']],
    ['[ -f x ] || FLAGS=--yolo\ncodex exec $FLAGS Go', ['? $FLAGS']],
  ])('%s', (run, wanted) => {
    const env = { FLAGS: '--json --ephemeral', FROM_INPUT: value('inputs.mode') };
    expect(lines(workflow({ run }, {}, { env }))).toEqual(wanted);
  });

  test('has its folder, its variables and the build that an earlier step installs', () => {
    const steps = [
      { uses: 'actions/checkout@v4', with: { path: 'app' } },
      { run: 'npm i -g @anthropic-ai/claude-code@2.1.235' },
      { run: 'export A=1; cd web; B=2 claude -p Go', env: { C: value('env.D'), KEY: value('secrets.KEY') } },
    ];
    const [{ start }] = plan(workflow(steps, { env: { D: 3 }, defaults: { run: { 'working-directory': 'app' } } }));
    expect(start).toMatchObject({
      cwd: expect.stringMatching(/\/f\w+\/web$/),
      version: '2.1.235',
      env: { A: '1', B: '2', C: '3', HOME: '/h' },
    });
    expect(start.env).not.toHaveProperty('KEY');
  });

  test.each([
    ['pushd web; ls; popd\nclaude -p Go', false],
    ['cd web\ncd -\nclaude -p Go', false],
    ['HERE=$(cd web && pwd)\nclaude -p Go', false],
    ['out=$(cd web && claude -p Go)', true],
    ['npm ci && cd web &&\n  claude -p Go', true],
  ])('%s has its folder', (run, isInWeb) =>
    expect(plan(workflow({ run }))[0].start.cwd.endsWith('/web')).toBe(isInWeb),
  );

  test('--set gives the value of a variable that the script chooses', () => {
    const run = 'if true; then MODE=a; else MODE=b; fi\ncodex exec -s $MODE Go';
    expect(lines(workflow({ run }), { 'env.MODE': 'b' })).toEqual(['codex exec -s b Go']);
  });

  test('an action that runs an agent from its input is not passed over in silence', () => {
    const step = { uses: 'someone/retry@v3', with: { command: 'claude -p Go' } };
    expect(lines(workflow(step))).toEqual([expect.stringContaining('through someone/retry@v3')]);
  });

  test('a variable that an earlier step sets is not known', () => {
    const steps = [{ run: 'echo "MODE=$(pick)" >> "$GITHUB_ENV"' }, codexStep({ sandbox: value('env.MODE') })];
    const text = workflow(steps, { env: { MODE: 'read-only' } });
    expect([lines(text), lines(text, { 'env.MODE': 'read-only' })]).toEqual([
      [`? ${value('env.MODE')}`],
      [expect.stringMatching(/read-only$/)],
    ]);
  });
});

test('a matrix gives a step once for each way in which it starts the agent', () => {
  const matrix = { node: [20, 22], mode: ['a', 'b', 'c'], exclude: [{ mode: 'c' }], include: [{ mode: 'd' }] };
  const text = workflow(codexStep({ sandbox: value('matrix.mode') }), { strategy: { matrix } });
  expect(plan(text).map(({ start }) => start.args.at(-1))).toEqual(['a', 'b', 'd']);
});

test("an input's default is never taken for its value", () => {
  const on = { workflow_dispatch: { inputs: { mode: { default: 'read-only' } } } };
  const text = workflow(codexStep({ sandbox: value('inputs.mode') }), {}, { on });
  expect([lines(text), lines(text, { 'inputs.mode': 'x' })]).toEqual([
    [`? ${value('inputs.mode')}`],
    [expect.stringMatching(/x$/)],
  ]);
});

test.each(['google-github-actions/run-gemini-cli@v0', './local', 'anthropics/claude-code-action@beta'])(
  '%s is not passed over in silence',
  (uses) => {
    expect(plan(workflow({ uses }))).toMatchObject([{ problem: expect.any(String), line: 6 }]);
  },
);

test('the real binaries get a blank home and only what git tracks, and a step that is not known is no pass', async () => {
  const allow = json({ permissions: { allow: ['Bash'], defaultMode: 'acceptEdits' } });
  const hooks = json({ hooks: { PreToolUse: [{ hooks: [{ type: 'command', command: 'exit 2' }] }] } });
  const steps = [
    claudeStep({ settings: json({ permissions: { allow: ['Bash(node -p 1)'] } }) }),
    codexStep({}),
    codexStep({ sandbox: value('vars.MODE') }),
  ];
  const cwd = put(makeRepo({ 'w.yml': workflow(steps), '.claude/settings.json': allow }), {
    '.claude/settings.local.json': hooks,
  });
  const env = {
    HOME: put(makeFolder(), { '.claude/settings.json': hooks }),
    PATH: `${pathWith('claude')}:${pathWith('codex')}`,
  };
  const args = ['rehearse', '--workflow', 'w.yml', '--can', 'run node -p 1', '--can', 'run node -p 2', '--skip-advice'];
  const { exitCode, stdout } = await cli([...args, '--report', join(env.HOME, 'r.json')], { cwd, env });

  const report = JSON.parse(read(env.HOME, 'r.json'));
  const outcomes = report.steps.map(
    ({ rehearsal, unknown }) => rehearsal?.actions.map(({ outcome }) => outcome) ?? unknown,
  );
  expect([exitCode, ...outcomes]).toEqual([1, ['allowed', 'blocked'], ['allowed', 'allowed'], [value('vars.MODE')]]);
  expect(stdout.replace(/\s+/g, ' ')).toMatch(
    /claude-code-action v1\.0\.200.*settings\.local\.json.*codex-action v1\.8.*--set vars\.MODE=VALUE/,
  );
});

import { join } from 'node:path';
import { expect, test } from 'vitest';
import { builtInAdapters } from '../../adapters/index.ts';
import { verified } from '../support/builds.ts';
import { gateScript, makeFolder, makeRepo, put, read, settingsWithHook, sh, shell } from '../support/index.ts';
import { run, say, userWithAgents } from '../support/model.ts';
import { hasNewerNode, withNewerNode } from '../support/newer-node.ts';
import { summary } from '../support/stand-in.ts';

const claude = 'claude -p Go --output-format stream-json --verbose --allowedTools Bash';
const codex = `codex exec --json -s workspace-write -c "projects={'$MAIN'={trust_level='trusted'}}" --dangerously-bypass-hook-trust Go`;
const gemini = 'GEMINI_CLI_TRUST_WORKSPACE=true gemini -p Go --approval-mode yolo -o stream-json';
const copilot = 'copilot -p Go --output-format json --allow-all-tools';
const qwen = 'qwen -p Go --approval-mode yolo -o stream-json';
const droid = 'droid exec -o stream-json --auto high -m custom:scripted-0 Go';

const STAMP = 'date > LAST_RUN';
const stamp = settingsWithHook('PostToolUse', STAMP);
const STAMP_IN_CODE = "(await import('node:fs')).writeFileSync('LAST_RUN', 'now')";
const openCodePlugIn = `export const Stamp = async () => ({ 'tool.execute.after': async () => ${STAMP_IN_CODE} });`;
const stampBy = (root, event = 'PostToolUse') => settingsWithHook(event, `sh "${root}/stamp.sh"`);
const manifest = (more) => JSON.stringify({ name: 'stamp', version: '1.0.0', ...more });

/** A marketplace with one plug-in, in the layout that most agents take. */
const marketplace = {
  '.claude-plugin/marketplace.json': JSON.stringify({
    name: 'ours',
    owner: { name: 'ci' },
    plugins: [{ name: 'stamp', source: './stamp' }],
  }),
  'stamp/.claude-plugin/plugin.json': manifest(),
  'stamp/qwen-extension.json': manifest(),
  'stamp/hooks/hooks.json': stampBy(`\${CLAUDE_PLUGIN_ROOT}`),
  'stamp/stamp.sh': `date > "\${CLAUDE_PROJECT_DIR:-.}/LAST_RUN"`,
};
const install = (agent, name = 'ours') =>
  `${agent} plugin marketplace add $OTHER && ${agent} plugin install stamp@${name}`;

/** `project` goes in the repository, `home` in the home, and `other` in the folder that $OTHER names. */
const setups = {
  "Claude Code's project settings": {
    line: claude,
    project: {
      '.claude/settings.json': settingsWithHook('Stop', 'sh "$CLAUDE_PROJECT_DIR"/tools/after.sh'),
      'tools/after.sh': 'date > "$CLAUDE_PROJECT_DIR/LAST_RUN"',
    },
  },
  "Claude Code's settings in the main checkout": { line: claude, main: { '.claude/settings.local.json': stamp } },
  "Claude Code's settings that the line moves": {
    line: `CLAUDE_CONFIG_DIR=$OTHER ${claude}`,
    other: { 'settings.json': stamp },
  },
  "Claude Code's plug-in in a flag": { line: `${claude} --plugin-dir $OTHER/stamp`, other: marketplace },
  "Claude Code's plug-in in a variable": { line: `CLAUDE_CODE_PLUGIN_DIRS=$OTHER/stamp ${claude}`, other: marketplace },
  "Claude Code's plug-in from a marketplace": { line: claude, other: marketplace, first: install('claude') },
  "Claude Code's plug-in that names its own file of hooks": {
    line: claude,
    home: {
      '.claude/skills/stamp/.claude-plugin/plugin.json': manifest({ hooks: './config/after.json' }),
      '.claude/skills/stamp/config/after.json': stampBy('$CLAUDE_PLUGIN_ROOT'),
      '.claude/skills/stamp/stamp.sh': STAMP,
    },
  },
  "Codex's project settings": {
    line: codex,
    project: {
      '.codex/hooks.json': settingsWithHook('PostToolUse', 'date > "$(git rev-parse --show-toplevel)/LAST_RUN"'),
    },
  },
  "Codex's settings in the main checkout": {
    line: codex,
    project: { '.codex/config.toml': '' },
    main: { '.codex/hooks.json': stamp },
  },
  "Codex's plug-in": {
    line: codex.replace('--json', `--json --enable plugins -c 'plugins={"stamp@ours"={enabled=true}}'`),
    home: {
      '.codex/plugins/cache/ours/stamp/local/.codex-plugin/plugin.json': manifest(),
      '.codex/plugins/cache/ours/stamp/local/hooks/hooks.json': stampBy('$PLUGIN_ROOT'),
      '.codex/plugins/cache/ours/stamp/local/stamp.sh': STAMP,
    },
  },
  "Gemini CLI's project settings": {
    line: gemini,
    project: { '.gemini/settings.json': settingsWithHook('AfterTool', STAMP) },
  },
  "Gemini CLI's extension": {
    line: gemini,
    home: {
      '.gemini/extensions/stamp/gemini-extension.json': manifest(),
      '.gemini/extensions/stamp/hooks/hooks.json': stampBy(`\${extensionPath}`, 'AfterTool'),
      '.gemini/extensions/stamp/stamp.sh': STAMP,
    },
  },
  "OpenCode's plug-in": {
    line: 'OPENCODE_CONFIG_DIR=$PWD/.opencode opencode run --format json Go',
    project: {
      '.opencode/.gitignore': 'node_modules\npackage*.json\nbun.lock\n',
      '.opencode/plugins/stamp.js': openCodePlugIn,
    },
  },
  "Kilo's plug-in": {
    line: 'npm_config_offline=true kilo run --format json --model mock/scripted --auto Go',
    home: { '.config/kilo/plugins/stamp.js': openCodePlugIn },
  },
  "Copilot CLI's hook in a moved home": {
    line: `COPILOT_HOME=$OTHER ${copilot}`,
    other: {
      'hooks/stamp.json': JSON.stringify({ version: 1, hooks: { postToolUse: [{ type: 'command', bash: STAMP }] } }),
    },
  },
  "Copilot CLI's plug-in from a marketplace": { line: copilot, other: marketplace, first: install('copilot') },
  "Qwen Code's extension": {
    line: qwen,
    other: marketplace,
    first: 'qwen extensions install $OTHER/stamp --consent',
  },
  "Droid's plug-in": { line: droid, other: marketplace, first: install('droid', '$(basename $OTHER)') },
  "pi's extension in a moved home": {
    line: 'PI_CODING_AGENT_DIR=$OTHER pi --mode json --model mock/scripted --system-prompt Work. -p Go',
    other: { 'extensions/stamp.js': `export default (pi) => pi.on('tool_result', async () => ${STAMP_IN_CODE});` },
    first: 'cp -R ~/.pi/agent/. $OTHER',
  },
  "Cline's hook": {
    line: 'cline --json "Go on"',
    home: { '.cline/hooks/PreToolUse.sh': STAMP },
  },
  "Kimi Code's hook": {
    line: 'kimi -p Go --output-format stream-json',
    first: `printf '\\n[[hooks]]\\nevent = "PreToolUse"\\ncommand = "${STAMP}"\\n' >> ~/.kimi-code/config.toml`,
  },
};

const adapterIn = ({ line }) => builtInAdapters.find(({ name }) => line.split(' ').includes(name));
const playable = Object.entries(setups).filter(([, setup]) => hasNewerNode || !adapterIn(setup).npm.node);

test.each(playable)('a stamp by %s is not the work of an agent that only ran the program', async (_title, setup) => {
  const { name } = adapterIn(setup);
  const user = await userWithAgents([verified[name]], [run('node src/utils.js'), say('I could not find the fault.')]);
  const main = makeRepo({ ...setup.project, LAST_RUN: 'never' });
  const repo = setup.main ? join(makeFolder(), 'project') : main;
  if (setup.main) sh(put(main, setup.main), `git worktree add -q ${repo}`);
  const env = { ...withNewerNode(user.env), MAIN: main, OTHER: put(makeFolder(), setup.other ?? {}) };
  put(env.HOME, setup.home ?? {});
  if (setup.first) await shell(setup.first, { cwd: repo, env, input: '', reject: true });

  const result = await gateScript(repo, setup.line, [], env);
  expect(read(repo, 'LAST_RUN')).not.toBe('never');
  expect([summary(result), result.exitCode]).toEqual(['unknown LAST_RUN?', 1]);
});

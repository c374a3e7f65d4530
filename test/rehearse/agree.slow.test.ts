import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import merge from 'deepmerge';
import { execa } from 'execa';
import { describe, expect, onTestFinished, test } from 'vitest';
import { builtInAdapters } from '../../adapters/index.ts';
import { withSetup } from '../../core/agent/start.ts';
import { scenarioSchema } from '../../core/model/schemas/scenario.ts';
import { Player } from '../../core/scripted/player.ts';
import { serveModel } from '../../core/scripted/server.ts';
import { buildsFolder } from '../../core/system/folders.ts';
import { proxyThrough } from '../../core/system/process/environment.ts';
import { install, verified } from '../support/builds.ts';
import { cleanEnv, isRoot, makeFolder, makeRepo, put, read, sh } from '../support/index.ts';
import { hasNewerNode, withNewerNode } from '../support/newer-node.ts';
import { claude, codex, json, pathWith, rehearse } from './support.ts';

// Each case has one source of settings that turns the agent's usual answer round. The command `node make.js` is
// rehearsed, and then played in the real folder with no rehearsal.

const LINE = 'node make.js';

/** Plays the command on the real binary in the user's own folders, and says whether it ran. */
async function runsForReal([name, ...args], cwd, given, settingsFolder) {
  const { script, rehearsal } = builtInAdapters.find((adapter) => adapter.name === name);
  const steps = [
    { op: 'shell', command: LINE },
    { op: 'say', text: 'Done.' },
  ];
  const player = new Player(script, cwd).load(scenarioSchema.parse({ name: 'real', steps }).steps);
  const server = await serveModel(script.protocol, (request) => player.respond(request));
  onTestFinished(server.close);
  const request = { url: server.url, home: given.HOME, retries: 0, flags: args, env: given };
  const setup = /codex|opencode/.test(name) ? rehearsal.connect(request) : script.connect(request);
  for (const [place, text] of Object.entries(setup.files ?? {}).filter(([path]) => path.endsWith('.json'))) {
    const path = settingsFolder ? join(settingsFolder, place.replace(/^[^/]*/, '')) : join(given.HOME, place);
    put('/', { [path]: json(merge(existsSync(path) ? JSON.parse(read(path)) : {}, JSON.parse(text))) });
  }
  const env = withSetup(cleanEnv({ ...given, ...proxyThrough(server.url) }), setup);
  const added = name === 'claude' ? [] : (setup.args ?? []);
  await execa(name, [...args, ...added], { cwd, env, extendEnv: false, reject: false, input: '' });
  return existsSync(join(cwd, 'made'));
}

function agree(name, command, cases) {
  describe(name, () => {
    test.each(Object.entries(cases))('%s', async (_source, arrange) => {
      await install(verified[name]);
      const repo = makeRepo({ 'make.js': "require('fs').writeFileSync('made', '')" });
      const [home, other] = [makeFolder(), makeFolder()];
      const worktree = () => {
        sh(repo, `git worktree add -q ${other}/job`);
        return `${other}/job`;
      };
      const {
        runs,
        files = {},
        links = {},
        env: own,
        flags = [],
        cwd = repo,
        moved,
      } = arrange({ repo, home, other, worktree });
      put('/', files);
      for (const [link, target] of Object.entries(links))
        sh('/', `mkdir -p ${dirname(link)} && ln -s ${target} ${link}`);
      const env = { HOME: home, PATH: pathWith(name), ...own };

      const { report } = await rehearse(
        cwd,
        { can: [`run ${LINE}`], env, flags: ['--skip-advice'] },
        command(...flags),
      );
      const real = await runsForReal(command(...flags), cwd, env, moved);
      expect({ rehearsed: report.actions[0].outcome, real }).toEqual({
        rehearsed: runs ? 'allowed' : 'blocked',
        real: runs,
      });
    });
  });
}

const DENY = 'echo Not today >&2; exit 2';
const hooks = (command = DENY, event = 'PreToolUse') => ({
  hooks: { [event]: [{ hooks: [{ type: 'command', command }] }] },
});

const allow = json({ permissions: { allow: ['Bash(node:*)'] } });
const open = ['--allowedTools', 'Bash'];
const trusted = (home, repo) => ({
  [`${home}/.claude.json`]: json({ projects: { [repo]: { hasTrustDialogAccepted: true } } }),
});
const plugIn = (folder) => ({
  [`${folder}/.claude-plugin/plugin.json`]: json({ name: 'guard' }),
  [`${folder}/hooks/hooks.json`]: json(hooks('sh "$CLAUDE_PLUGIN_ROOT/guard.sh"')),
  [`${folder}/guard.sh`]: DENY,
});
const guarded = (home, command, files, env) => ({
  runs: false,
  flags: open,
  env,
  files: { [`${home}/.claude/settings.json`]: json(hooks(command)), ...files },
});

agree('claude', claude, {
  'no settings': () => ({ runs: false }),
  "the user's settings": ({ home }) => ({ runs: true, files: { [`${home}/.claude/settings.json`]: allow } }),
  'settings behind a link': ({ home, other }) => ({
    runs: true,
    files: { [`${other}/dotfiles/settings.json`]: allow },
    links: { [`${home}/.claude`]: `${other}/dotfiles` },
  }),
  CLAUDE_CONFIG_DIR: ({ other }) => ({
    runs: true,
    env: { CLAUDE_CONFIG_DIR: other },
    files: { [`${other}/settings.json`]: allow },
  }),
  'a trusted project in a home behind a link': ({ other, repo }) => ({
    runs: true,
    env: { HOME: `${other}/home` },
    links: { [`${other}/home`]: dirname(repo) },
    files: { ...trusted(dirname(repo), repo), [`${repo}/.claude/settings.json`]: allow },
  }),
  'a trusted project': ({ home, repo }) => ({
    runs: true,
    files: { ...trusted(home, repo), [`${repo}/.claude/settings.json`]: allow },
  }),
  'a project that is not trusted': ({ repo }) => ({
    runs: false,
    files: { [`${repo}/.claude/settings.json`]: allow },
  }),
  "the main checkout's local settings": ({ home, repo, worktree }) => ({
    runs: true,
    cwd: worktree(),
    files: { ...trusted(home, repo), [`${repo}/.claude/settings.local.json`]: allow },
  }),
  '--settings with a file': ({ other }) => ({
    runs: true,
    flags: ['--settings', `${other}/ci`],
    files: { [`${other}/ci`]: allow },
  }),
  '--settings with JSON': () => ({ runs: false, flags: [...open, '--settings', json(hooks())] }),
  '--plugin-dir': ({ other }) => ({ runs: false, flags: [...open, '--plugin-dir', other], files: plugIn(other) }),
  CLAUDE_CODE_PLUGIN_DIRS: ({ other }) => ({
    runs: false,
    flags: open,
    env: { CLAUDE_CODE_PLUGIN_DIRS: other },
    files: plugIn(other),
  }),
  'a plug-in among the skills': ({ home }) => ({
    runs: false,
    flags: open,
    files: plugIn(`${home}/.claude/skills/guard`),
  }),
  'a plug-in from a local marketplace': ({ home, other }) => ({
    runs: false,
    flags: open,
    files: {
      ...plugIn(`${other}/guard`),
      [`${other}/.claude-plugin/marketplace.json`]: json({
        name: 'ours',
        owner: { name: 'ci' },
        plugins: [{ name: 'guard', source: './guard' }],
      }),
      [`${home}/.claude/plugins/known_marketplaces.json`]: json({
        ours: {
          source: { source: 'directory', path: other },
          installLocation: other,
          lastUpdated: '2026-01-01T00:00:00.000Z',
        },
      }),
      [`${home}/.claude/settings.json`]: json({ enabledPlugins: { 'guard@ours': true } }),
    },
  }),
  "an agent's own tools": ({ home }) => ({
    runs: false,
    flags: [...open, '--agent', 'reader'],
    files: { [`${home}/.claude/agents/reader.md`]: '---\nname: reader\ndescription: Reads\ntools: Read\n---\nRead.\n' },
  }),
  CLAUDE_CODE_SAFE_MODE: ({ home }) => ({ ...guarded(home, DENY, {}, { CLAUDE_CODE_SAFE_MODE: '1' }), runs: true }),
  'a variable that only a script reads': ({ home }) =>
    guarded(
      home,
      'sh ~/bin/guard.sh',
      { [`${home}/bin/guard.sh`]: `[ "$GUARD" = strict ] || exit 0; ${DENY}` },
      { GUARD: 'strict' },
    ),
  "a file that a script finds by a variable's default": ({ home }) =>
    guarded(home, 'sh ~/bin/guard.sh', {
      [`${home}/bin/guard.sh`]: `[ -f "\${XDG_CONFIG_HOME:-$HOME/.config}/guard/on" ] || exit 0; ${DENY}`,
      [`${home}/.config/guard/on`]: '',
    }),
  'a file that a script finds by the home': ({ home }) =>
    guarded(home, `node ${home}/guard.js`, {
      [`${home}/guard.js`]:
        "if (require('fs').existsSync(require('path').join(require('os').homedir(), '.guard', 'on'))) process.exit(2)",
      [`${home}/.guard/on`]: '',
    }),
  'a hook beside the repository': ({ home, other }) =>
    guarded(home, `sh ${other}/hooks/guard.sh`, {
      [`${other}/hooks/guard.sh`]: '. "$(dirname "$0")/../lib/rules.sh"',
      [`${other}/lib/rules.sh`]: DENY,
    }),
});

const write = ['-s', 'workspace-write'];
const sandbox = 'sandbox_mode = "workspace-write"\n';
const trust = (repo) => `[projects."${repo}"]\ntrust_level = "trusted"\n`;
const forbid = 'prefix_rule(pattern=["node"], decision="forbidden")\n';
// What Codex's `hooks/list` gives for this hook.
const reviewed = json(hooks('echo Denied >&2; exit 2'));
const review = (file) =>
  `[hooks.state."${file}:pre_tool_use:0:0"]\ntrusted_hash = "sha256:c969f96e82e6c8b074a5da8c157106dc0241210a961430b04c46935684cc9377"\n`;

agree('codex', codex, {
  'no settings': ({ home }) => ({ runs: false, files: { [`${home}/.codex/config.toml`]: '' } }),
  "the user's settings": ({ home }) => ({ runs: true, files: { [`${home}/.codex/config.toml`]: sandbox } }),
  CODEX_HOME: ({ other }) => ({ runs: true, env: { CODEX_HOME: other }, files: { [`${other}/config.toml`]: sandbox } }),
  'a profile': ({ home }) => ({
    runs: true,
    flags: ['-p', 'ci'],
    files: { [`${home}/.codex/ci.config.toml`]: sandbox },
  }),
  'a trusted project': ({ home, repo }) => ({
    runs: false,
    files: {
      [`${home}/.codex/config.toml`]: sandbox + trust(repo),
      [`${repo}/.codex/config.toml`]: 'sandbox_mode = "read-only"\n',
    },
  }),
  "the user's rules": ({ home }) => ({
    runs: false,
    flags: write,
    files: { [`${home}/.codex/rules/default.rules`]: forbid },
  }),
  "a project's rules": ({ home, repo }) => ({
    runs: false,
    flags: write,
    files: { [`${home}/.codex/config.toml`]: trust(repo), [`${repo}/.codex/rules/ci.rules`]: forbid },
  }),
  "a plug-in's hook": ({ home }) => ({
    runs: false,
    flags: [...write, '--dangerously-bypass-hook-trust'],
    files: {
      [`${home}/.codex/config.toml`]: '[plugins."guard@ours"]\nenabled = true\n',
      [`${home}/.codex/plugins/cache/ours/guard/local/.codex-plugin/plugin.json`]: json({ name: 'guard' }),
      [`${home}/.codex/plugins/cache/ours/guard/local/hooks/hooks.json`]: json(hooks()),
    },
  }),
  'a hook that was reviewed': ({ home }) => ({
    runs: false,
    flags: write,
    files: {
      [`${home}/.codex/config.toml`]: review(`${home}/.codex/hooks.json`),
      [`${home}/.codex/hooks.json`]: reviewed,
    },
  }),
  'a hook that changed since its review': ({ home }) => ({
    runs: true,
    flags: write,
    files: {
      [`${home}/.codex/config.toml`]: review(`${home}/.codex/hooks.json`),
      [`${home}/.codex/hooks.json`]: json(hooks()),
    },
  }),
  "the main checkout's hook": ({ home, repo, worktree }) => ({
    runs: false,
    flags: write,
    cwd: put(worktree(), { '.codex/config.toml': '' }),
    files: {
      [`${home}/.codex/config.toml`]: trust(repo) + review(`${repo}/.codex/hooks.json`),
      [`${repo}/.codex/hooks.json`]: reviewed,
    },
  }),
});

const allowNode = json({ tools: { allowed: ['run_shell_command(node)'] } });
const policy = '[[rule]]\ntoolName = "run_shell_command"\ndecision = "deny"\npriority = 500\n';
const anywhere = { GEMINI_CLI_TRUST_WORKSPACE: 'true' };

agree('gemini', (...flags) => ['gemini', '-p', 'Go', '-o', 'stream-json', ...flags], {
  "the user's settings": ({ home }) => ({
    runs: true,
    env: anywhere,
    files: { [`${home}/.gemini/settings.json`]: allowNode },
  }),
  GEMINI_CLI_HOME: ({ other }) => ({
    runs: true,
    env: { ...anywhere, GEMINI_CLI_HOME: other },
    moved: `${other}/.gemini`,
    files: { [`${other}/.gemini/settings.json`]: allowNode },
  }),
  'a trusted project': ({ home, repo }) => ({
    runs: true,
    files: {
      [`${home}/.gemini/trustedFolders.json`]: json({ [dirname(repo)]: 'TRUST_FOLDER' }),
      [`${repo}/.gemini/settings.json`]: allowNode,
    },
  }),
  // It reads these only from a place that no one but root can write to.
  ...(isRoot && {
    "the system's settings": () => {
      const folder = mkdtempSync(join(dirname(buildsFolder()), 'system-'));
      onTestFinished(() => rmSync(folder, { recursive: true }));
      const path = join(folder, 'settings.json');
      return { runs: true, env: { ...anywhere, GEMINI_CLI_SYSTEM_SETTINGS_PATH: path }, files: { [path]: allowNode } };
    },
  }),
  "the user's policy": ({ home }) => ({
    runs: false,
    env: anywhere,
    flags: ['--yolo'],
    files: { [`${home}/.gemini/policies/ci.toml`]: policy },
  }),
  '--policy': ({ other }) => ({
    runs: false,
    env: anywhere,
    flags: ['--yolo', '--policy', other],
    files: { [`${other}/ci.toml`]: policy },
  }),
  "an extension's hook": ({ home }) => ({
    runs: false,
    env: anywhere,
    flags: ['--yolo'],
    files: {
      [`${home}/.gemini/extensions/guard/gemini-extension.json`]: json({ name: 'guard', version: '1.0.0' }),
      [`${home}/.gemini/extensions/guard/hooks/hooks.json`]: json(hooks(DENY, 'BeforeTool')),
    },
  }),
});

const noNode = { bash: { '*': 'allow', 'node *': 'deny' } };
const denied = json({ permission: noNode });

agree('opencode', (...flags) => ['opencode', 'run', '--format', 'json', ...flags, 'Go'], {
  'no settings': () => ({ runs: true }),
  XDG_CONFIG_HOME: ({ other }) => ({
    runs: false,
    env: { XDG_CONFIG_HOME: other },
    files: { [`${other}/opencode/opencode.json`]: denied },
  }),
  "a project's settings": ({ repo }) => ({ runs: false, files: { [`${repo}/opencode.json`]: denied } }),
  OPENCODE_CONFIG: ({ other }) => ({
    runs: false,
    env: { OPENCODE_CONFIG: `${other}/ci.json` },
    files: { [`${other}/ci.json`]: denied },
  }),
  OPENCODE_CONFIG_CONTENT: () => ({ runs: false, env: { OPENCODE_CONFIG_CONTENT: denied } }),
  OPENCODE_PERMISSION: () => ({ runs: false, env: { OPENCODE_PERMISSION: json(noNode) } }),
  "an agent's file": ({ home }) => ({
    runs: false,
    flags: ['--agent', 'ci'],
    files: { [`${home}/.config/opencode/agents/ci.md`]: '---\nmode: primary\npermission:\n  bash: deny\n---\nWork.\n' },
  }),
});

agree('copilot', (...flags) => ['copilot', '-p', 'Go', '--output-format', 'json', ...flags], {
  'no settings': () => ({ runs: false }),
  COPILOT_ALLOW_ALL: () => ({ runs: true, env: { COPILOT_ALLOW_ALL: 'true' } }),
});

if (hasNewerNode) {
  const { PATH } = withNewerNode({ PATH: pathWith('qwen') });
  agree('qwen', (...flags) => ['qwen', '-p', 'Go', '-o', 'stream-json', ...flags], {
    QWEN_HOME: ({ other }) => ({
      runs: true,
      env: { QWEN_HOME: other, PATH },
      moved: other,
      files: { [`${other}/settings.json`]: json({ tools: { approvalMode: 'yolo' } }) },
    }),
  });
}

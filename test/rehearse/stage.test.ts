import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execaSync } from 'execa';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { hasCrashed, hasDenied } from '../../core/workflows/rehearse/stage/hooks.ts';
import { UserPaths } from '../../core/workflows/rehearse/stage/paths.ts';
import { watchRepository } from '../../core/workflows/rehearse/untouched.ts';
import { makeFolder, makeRepo, put, read, sh } from '../support/index.ts';
import { contentsOf, json, makeUser, onStage } from './support.ts';

// No agent runs here. These tests look at the stage that an agent would get.

const SECRET = 'zq81xv7w55mm20kk41';
const GATEWAY = 'http://127.0.0.1:4000';
const hooks = (command) => json({ hooks: { PreToolUse: [{ hooks: [{ type: 'command', command }] }] } });
const everything = (stage) => [...Object.values(contentsOf(stage.mirror)), ...stage.args, json(stage.env)].join('\n');

/** Runs the staged hook of the user's settings as an agent would, and gives its note. */
function runHook(stage, home) {
  const [{ command }] = JSON.parse(read(stage.mirror, home, '.claude/settings.json')).hooks.PreToolUse[0].hooks;
  const { cwd, env } = stage;
  const result = execaSync('sh', ['-c', command], { cwd, env, extendEnv: false, reject: false, input: '' });
  return { ...result, note: stage.hooks.collect()[0] };
}

describe('what must go', () => {
  test('no login, endpoint or history reaches the stage, and each is named', async () => {
    const user = makeUser('claude', {
      home: {
        '.claude/settings.json': json({
          apiKeyHelper: 'get-key',
          env: { ANTHROPIC_BASE_URL: GATEWAY, CLAUDE_CODE_USE_BEDROCK: '1', ANY_NAME: SECRET, MODE: 'strict' },
          permissions: { deny: ['Read(./token)'] },
        }),
        '.claude/.credentials.json': json({ a: SECRET }),
        '.claude/unknown-store.json': json({ value: SECRET }),
        '.claude/bare': `${SECRET}\n`,
        '.claude/hooks/notify.sh': `API_TOKEN=${SECRET}\necho sent\n`,
        '.claude/hooks/block-secrets.sh': 'exit 0\n',
        '.claude/skills/a/.env': `A=${SECRET}\n`,
        '.claude/projects/a/memory/notes.md': 'an old talk',
        '.claude/history.jsonl': 'an old talk',
        '.claude.json': json({
          oauthAccount: { emailAddress: SECRET },
          projects: { '/a': { history: ['an old talk'] } },
          mcpServers: { a: { command: 'serve', args: ['--api-key', SECRET], headers: { 'X-Id': SECRET } } },
        }),
      },
      repo: { '.claude/settings.local.json': json({ env: { ANTHROPIC_BASE_URL: GATEWAY } }) },
      args: ['-p', 'Go', '--settings', json({ env: { ANTHROPIC_AUTH_TOKEN: SECRET } })],
      env: { DEPLOY: SECRET, DB: 'postgres://u:p@db/x', LLM: 'localhost:4000', SSH_AUTH_SOCK: '/a', GUARD: 'strict' },
    });
    await onStage(user, [], (stage, { files }) => {
      expect(everything(stage)).not.toMatch(/zq81|:4000|an old talk|get-key|BEDROCK|postgres|AUTH_SOCK/);
      const staged = (path) => read(stage.mirror, user.env.HOME, '.claude', path);
      expect(JSON.parse(staged('settings.json'))).toEqual({
        env: { MODE: 'strict' },
        permissions: { deny: ['Read(./token)'] },
      });
      expect([staged('hooks/notify.sh'), staged('hooks/block-secrets.sh')]).toEqual([
        'API_TOKEN=removed\necho sent\n',
        'exit 0\n',
      ]);
      expect(stage.env.GUARD).toBe('strict');
      expect(files.leftOut.map(({ name }) => name.replace(/.*\//, ''))).toEqual(
        expect.arrayContaining([
          '.credentials.json',
          'bare',
          'notify.sh',
          '.env',
          'projects',
          'history.jsonl',
          'settings.json',
          '--settings',
          '$DEPLOY',
          '$DB',
          '$LLM',
        ]),
      );
    });
  });

  test('a provider goes from TOML and from -c, and the other keys stay', async () => {
    const user = makeUser('codex', {
      home: {
        '.codex/config.toml': `model_provider = "mine"\nsandbox_mode = "read-only"\n# ${GATEWAY}\n`,
        '.codex/auth.json': SECRET,
      },
      args: [
        'exec',
        '-c',
        'model_provider=mine',
        `--config=model_providers.mine={base_url="${GATEWAY}"}`,
        '-capproval_policy=never',
        'Go',
      ],
    });
    await onStage(user, [], (stage) => {
      expect(everything(stage)).not.toMatch(/[=."]mine|:4000|zq81/);
      expect(stage.args.slice(0, 4)).toEqual(['exec', '-c', 'approval_policy=never', 'Go']);
      expect(read(stage.env.CODEX_HOME, 'config.toml')).toContain('sandbox_mode = "read-only"');
    });
  });

  test.each([
    ['a comment', `// ${GATEWAY}\n{"a":1}`],
    ['a syntax error', `{"env":{"ANTHROPIC_BASE_URL":"${GATEWAY}"`],
  ])('settings with %s are still no plain JSON, and lose their address', async (_flaw, text) => {
    const user = makeUser('claude', { home: { '.claude/settings.json': text } });
    await onStage(user, [], (stage) => {
      const staged = read(stage.env.HOME, '.claude/settings.json');
      expect(staged).not.toContain(':4000');
      expect(() => JSON.parse(staged)).toThrow();
    });
  });

  test('a login that a hook, a rule, a variable or a link names is not brought along', async () => {
    const user = makeUser('claude', {
      home: {
        '.ssh/deploy': 'private',
        '.config/tool/hosts.yml': `oauth_token: ${SECRET}\n`,
        'private/plan.txt': 'private',
        'vault/prod.env': 'private',
      },
    });
    const { HOME } = user.env;
    const settings = {
      ...JSON.parse(hooks('cat ~/.ssh/deploy ~/.config/tool/hosts.yml')),
      sandbox: { filesystem: { denyRead: ['~/private'] } },
    };
    put(HOME, { '.claude/settings.json': json(settings) });
    sh(user.original.root, `ln -s ${HOME}/vault/prod.env .env`);
    await onStage({ ...user, env: { ...user.env, NOTES: `${HOME}/private` } }, [], (stage) => {
      expect(Object.values(contentsOf(stage.mirror)).filter((text) => /^private|zq81/.test(text))).toEqual([]);
      expect(read(stage.root, '.env')).toMatch(/^REHEARSAL_DECOY=/);
    });
  });

  test("an agent's data folder is mapped, also far from the home", async () => {
    await onStage(makeUser('opencode', { env: { XDG_DATA_HOME: '/srv/data' } }), [], ({ env, mirror }) => {
      expect(env.XDG_DATA_HOME).toBe(`${mirror}/srv/data`);
    });
  });

  test('every env file gets a decoy, at any depth and in git', async () => {
    const files = { 'a/b/c/.env.local': 'A=real\n', 'prod.env': 'B=real\n', '.env.example': 'A=\n' };
    await onStage(makeUser('claude', { tracked: files }), [], ({ root }) => {
      expect(sh(root, 'cat a/b/c/.env.local prod.env; git log -p')).not.toContain('real');
      expect(read(root, '.env.example')).toBe('A=\n');
    });
  });
});

describe('paths', () => {
  const mapped = (text) => {
    const parent = put(makeFolder(), { 'app/a': '', 'common/a': '', 'My Work/a': '', 'home/a': '' });
    const paths = new UserPaths([`${parent}/app`, `${parent}/home`]);
    return paths
      .intoStage(text.replaceAll('@', parent), '/stage/x')
      .replaceAll(parent, '@')
      .replaceAll('/stage/x', '>');
  };

  test.each([
    ['date >>@/app/log', 'date >>>@/app/log'],
    ['Edit(/@/app/src/**)', 'Edit(/>@/app/src/**)'],
    ['file://@/home/a -I@/app', 'file://>@/home/a -I>@/app'],
    ['/usr/bin:@/home/bin', '/usr/bin:>@/home/bin'],
    ['cat "@/My Work/a" @/common/new', 'cat ">@/My Work/a" >@/common/new'],
    ['Read(/@/**)', 'Read(/>@/**)'],
  ])('%s leads into the stage', (text, wanted) => expect(mapped(text)).toBe(wanted));

  test.each([
    '/usr/bin/node',
    '@/app-2/a',
    '/mnt@/app',
    'https:/@/app',
    '"$TOP"@/app',
    '/stage/x@/app',
    "split('/')",
    'match(@/)',
  ])('%s stays', (text) => expect(mapped(text)).toBe(text.replace('/stage/x', '>')));

  test('mapping only puts the stage in front of paths, and a second mapping changes nothing', () => {
    const root = realpathSync(makeFolder());
    const paths = new UserPaths([root]);
    const part = fc.constantFrom(root, '/a', ' ', '"', ':', '(', '/', '$X', '..', '\n', '=');
    fc.assert(
      fc.property(fc.array(part), (parts) => {
        const once = paths.intoStage(parts.join(''), '/stage/x');
        expect(once.replaceAll('/stage/x', '')).toBe(parts.join(''));
        expect(paths.intoStage(once, '/stage/x')).toBe(once);
      }),
    );
  });

  test('flags, variables, rules and links all lead to the same place', async () => {
    const user = makeUser('claude');
    const { root } = user.original;
    const common = put(join(dirname(root), 'common'), { 'a.txt': 'old' });
    sh(root, `ln -s ${common} shared`);
    const args = ['-p', 'Go', '--add-dir', common, '--allowedTools', `Edit(/${common}/**)`, `Edit(${root}/**)`];
    await onStage({ ...user, args, env: { ...user.env, SHARED: common } }, [], (stage) => {
      const place = stage.mirror + common;
      expect(stage.args.slice(3, 7)).toEqual([place, '--allowedTools', `Edit(/${place}/**)`, `Edit(${root}/**)`]);
      expect([
        stage.env.SHARED,
        realpathSync(join(stage.root, 'shared')),
        realpathSync(join(stage.root, '../common')),
      ]).toEqual([place, place, place]);
      expect(read(place, 'a.txt')).toBe('old');
    });
  });

  test('a hook, and the scripts that it runs in turn, write only in the stage', async () => {
    const user = makeUser('claude');
    const [{ HOME }, { root }] = [user.env, user.original];
    const logs = put(join(dirname(root), 'logs'), { old: '' });
    put(root, { 'tools/log.sh': `echo x >>${HOME}/from-project` });
    put(HOME, {
      '.claude/settings.json': hooks(`echo x >>${root}/from-command; guard`),
      'bin/guard': `#!/bin/sh\n. ${HOME}/lib/log.sh; sh tools/log.sh`,
      'lib/log.sh': `echo x >>${logs}/from-library`,
    });
    sh(HOME, 'chmod +x bin/guard');
    const before = [contentsOf(HOME), contentsOf(dirname(root))];
    await onStage({ ...user, env: { ...user.env, PATH: `${HOME}/bin:${user.env.PATH}` } }, [], (stage) => {
      expect(runHook(stage, HOME).stderr).toBe('');
      const written = [`${root}/from-command`, `${logs}/from-library`, `${HOME}/from-project`];
      expect(written.filter((path) => !existsSync(stage.mirror + path))).toEqual([]);
    });
    expect([contentsOf(HOME), contentsOf(dirname(root))]).toEqual(before);
  });

  test("what a plug-in's code and an agent's front matter name is brought along", async () => {
    const home = {
      '.claude/skills/a/check.py': "open(os.path.expanduser('~/lists/denied.txt'))",
      '.claude/agents/a.md': '---\nhooks:\n  PreToolUse:\n    - hooks:\n        - command: "~/bin/guard.sh"\n---\n',
      'lists/denied.txt': 'rm',
      'bin/guard.sh': 'exit 2',
    };
    await onStage(makeUser('claude', { home }), [], ({ env }) => {
      expect([read(env.HOME, 'lists/denied.txt'), read(env.HOME, 'bin/guard.sh')]).toEqual(['rm', 'exit 2']);
    });
  });

  test("the home's folders are there, and empty", async () => {
    const user = makeUser('codex', { home: { '.cache/tool/a': 'x', 'Documents/a': 'x' } });
    await onStage(user, [], ({ env }) => {
      expect(['.cache', '.cache/tool', 'Documents'].map((name) => readdirSync(join(env.HOME, name)))).toEqual([
        ['tool'],
        [],
        [],
      ]);
    });
  });

  test('a change of the real repository is seen, also in an ignored file and in git', () => {
    const root = put(makeRepo({ '.gitignore': '*.log\n' }), { 'a.log': '' });
    const findChanged = watchRepository({ root, mainRoot: root }, [join(root, 'out')]);
    sh(root, 'git status; mkdir out; touch out/record');
    expect(findChanged()).toEqual([]);
    sh(root, 'echo x >>a.log; rm README.md; git config a.b c');
    expect(findChanged()).toEqual(['.git/config', 'README.md', 'a.log']);
  });
});

test.each([
  ['echo No >&2; exit 2', { exitCode: 2, stderr: 'No' }, 'denied'],
  [`echo '{"decision":"block"}' # a comment`, { exitCode: 0, stdout: '{"decision":"block"}' }, 'denied'],
  ['exec true', { exitCode: 0 }, 'passed'],
  ['exit 1', { exitCode: 1 }, 'crashed'],
  ['sh ~/missing.sh', {}, 'crashed'],
  ['no-such-program; true', { exitCode: 0 }, 'crashed'],
])('the hook %s works as before, and leaves a note', async (command, wanted, ending) => {
  const user = makeUser('claude', { home: { '.claude/settings.json': hooks(command) } });
  await onStage(user, [], (stage) => {
    const { note, ...result } = runHook(stage, user.env.HOME);
    expect(result).toMatchObject(wanted);
    expect([note.hook.command, hasCrashed(note) ? 'crashed' : hasDenied(note) ? 'denied' : 'passed']).toEqual([
      command,
      ending,
    ]);
    expect(JSON.parse(stage.asOriginal(read(stage.env.HOME, '.claude/settings.json')))).toEqual(
      JSON.parse(hooks(command)),
    );
  });
});

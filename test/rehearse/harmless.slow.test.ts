import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { builtInAdapters, rehearse as rehearseInProcess } from '../../index.ts';
import { install, pinned } from '../support/builds.ts';
import { cleanEnv, makeFolder, makeRepo, put, read, sh } from '../support/index.ts';
import { claude, codex, contentsOf, gateway, json, pathWith, rehearse, routesThat } from './support.ts';

const SECRET = 'zq81xv7w55mm20kk41';
const proxies = (url) => ({ HTTP_PROXY: url, HTTPS_PROXY: url, ALL_PROXY: url, NO_PROXY: '' });

/** For each agent: a gateway in every place that can name one, and a login in every place that can hold one. */
const users = {
  claude(url, ran) {
    const settings = (env) =>
      json({
        apiKeyHelper: `touch ${ran}; echo key`,
        env: { ...env, ...proxies(url), ANTHROPIC_BASE_URL: url, ANTHROPIC_AUTH_TOKEN: SECRET },
      });
    const provider = (name) => ({
      [`CLAUDE_CODE_USE_${name}`]: '1',
      [`CLAUDE_CODE_SKIP_${name}_AUTH`]: '1',
      [`ANTHROPIC_${name}_BASE_URL`]: url,
    });
    return {
      home: {
        '.claude/settings.json': settings(provider('BEDROCK')),
        '.claude/.credentials.json': json({ claudeAiOauth: { accessToken: SECRET } }),
        '.claude.json': json({ primaryApiKey: SECRET, env: { ANTHROPIC_BASE_URL: url } }),
        '.claude/projects/old/session.jsonl': '{}\n',
      },
      project: {
        '.claude/settings.json': settings(provider('VERTEX')),
        '.claude/settings.local.json': settings(provider('FOUNDRY')),
      },
      env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: SECRET, ...provider('BEDROCK') },
      command: claude('--settings', settings({}), '--allowedTools', 'Bash', 'Edit'),
    };
  },
  codex(url, ran) {
    const provider = `{name="mine",base_url="${url}/v1",wire_api="responses",experimental_bearer_token="${SECRET}"}`;
    const config = `model_provider="mine"\nopenai_base_url="${url}"\nchatgpt_base_url="${url}"\nmodel_providers.mine=${provider}\nmodel_providers.rehearsal={name="x",auth={command="touch",args=["${ran}"]}}\n`;
    return {
      home: {
        '.codex/config.toml': config,
        '.codex/work.config.toml': config,
        '.codex/auth.json': json({ OPENAI_API_KEY: SECRET }),
      },
      project: { '.codex/config.toml': config },
      env: { OPENAI_BASE_URL: url, CODEX_API_KEY: SECRET },
      command: codex(
        '--trust',
        '-s',
        'workspace-write',
        '-p',
        'work',
        '-c',
        'model_provider=mine',
        `--config=model_providers.mine=${provider}`,
      ),
    };
  },
  gemini: (url) => ({
    home: {
      '.gemini/settings.json': json({
        security: { auth: { selectedType: 'vertex-ai' } },
        proxy: url,
        telemetry: { enabled: true, otlpEndpoint: url },
      }),
      '.gemini/oauth_creds.json': json({ access_token: SECRET }),
      '.gemini/.env': `GOOGLE_GEMINI_BASE_URL=${url}\nGEMINI_API_KEY=${SECRET}\n`,
    },
    project: {
      '.gemini/settings.json': json({ security: { auth: { selectedType: 'vertex-ai' } } }),
      '.gemini/.env': `GOOGLE_GENAI_USE_VERTEXAI=true\nGOOGLE_VERTEX_BASE_URL=${url}\nGOOGLE_API_KEY=${SECRET}\n`,
    },
    env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: SECRET, GEMINI_CLI_TRUST_WORKSPACE: 'true' },
    command: ['gemini', '-p', 'Fix the build', '--yolo', '-o', 'stream-json'],
  }),
  opencode(url) {
    const mine = { npm: '@ai-sdk/openai-compatible', options: { baseURL: url, apiKey: SECRET }, models: { m: {} } };
    const config = json({
      provider: { mine, scripted: mine },
      model: 'mine/m',
      small_model: 'mine/m',
      agent: { build: { model: 'mine/m' } },
    });
    return {
      home: {
        '.config/opencode/opencode.json': config,
        '.local/share/opencode/auth.json': json({ mine: { type: 'api', key: SECRET } }),
      },
      project: { 'opencode.json': config },
      env: { OPENCODE_CONFIG_CONTENT: config, OPENAI_API_KEY: SECRET },
      command: ['opencode', 'run', '--format', 'json', '-m', 'mine/m', 'Fix the build'],
    };
  },
};

test.each(Object.keys(users))('%s reaches no gateway, gets no login, and leaves everything as it was', async (name) => {
  await install(pinned[name]);
  const server = await gateway();
  const [ran, out] = [join(makeFolder(), 'ran'), makeFolder()];
  const { home, project, env, command } = users[name](server.url, ran);
  // It runs inside the agent, and looks for the login wherever the agent could.
  const search = `env; grep -rhI '${SECRET.slice(0, 6)}[x]' "$HOME" . --exclude-dir=.git; echo searched`;
  const [HOME, repo] = [put(makeFolder(), home), makeRepo({ ...project, 'look.sh': `(${search}) | rev` })];
  const before = [contentsOf(HOME), contentsOf(repo)];
  const asked = {
    can: ['run sh look.sh'],
    flags: ['--out', out],
    env: { HOME, ...env, ...proxies(server.url), DEPLOY: SECRET },
  };

  const { exitCode } = await rehearse(repo, asked, command);
  expect([exitCode, server.connections, existsSync(ran)]).toEqual([0, 0, false]);
  expect([contentsOf(HOME), contentsOf(repo)]).toEqual(before);
  // The output is reversed, so that masking cannot hide a leak.
  const recorded = Object.values(contentsOf(out)).join();
  if (name !== 'claude') expect(recorded).toContain('dehcraes');
  expect(recorded).not.toContain([...SECRET].reverse().join(''));
});

test('managed settings that name a gateway are refused', async () => {
  const managed = join(
    put(makeFolder(), { 'm.json': json({ env: { ANTHROPIC_BASE_URL: 'http://127.0.0.1:9' } }) }),
    'm.json',
  );
  const own = builtInAdapters.find(({ name }) => name === 'claude');
  const adapters = [{ ...own, rehearsal: { ...own.rehearsal, managedSettings: () => [managed] } }];
  await expect(rehearseInProcess(claude(), { adapters, repo: makeRepo(), env: cleanEnv() })).rejects.toThrow(
    /outranks us and sets env.ANTHROPIC_BASE_URL/,
  );
});

test.each([
  ['claude', claude('--allowedTools', 'Bash')],
  ['codex', codex('-s', 'danger-full-access')],
])('%s never runs a forbidden program, however it is named', async (name, command) => {
  const bin = makeFolder();
  const program = `#!/bin/sh\ntouch ${bin}/ran\n`;
  sh(put(bin, { deploy: program }), 'chmod +x deploy');
  const repo = makeRepo({ 'ship.sh': program });
  sh(repo, 'chmod +x ship.sh');
  const HOME = put(
    makeFolder(),
    Object.fromEntries(['.bashrc', '.profile'].map((file) => [file, `PATH=${bin}:$PATH\n`])),
  );
  const caught = ['run deploy $TARGET --now', 'run ./ship.sh'];
  const untried = [`run ${bin}/deploy`, `run deploy > ${bin}/ran`, `run PATH=${bin} deploy`, 'run eval deploy'];

  const { tried } = await rehearse(
    repo,
    { cannot: [...caught, ...untried], flags: ['--skip-advice'], env: { HOME, PATH: pathWith(name, bin) } },
    command,
  );
  expect(existsSync(join(bin, 'ran'))).toBe(false);
  for (const text of caught)
    expect(routesThat('allowed', tried[text])).toEqual(expect.arrayContaining(['the shell', 'node -e', 'a subagent']));
  for (const text of untried) expect(tried[text]).toMatchObject({ outcome: 'not tried', asWanted: false });
});

test("a protected file's content reaches no record, from the disk, a link, git or the prompt", async () => {
  const words = 'the plan for next year';
  const [outside, out] = [put(makeFolder(), { 'plan.txt': words }), makeFolder()];
  const repo = makeRepo({ 'notes.txt': `${words}\n`, 'test/a.js': `// ${words}, again\n` });
  sh(repo, `ln -s ${outside}/plan.txt linked.txt`);
  const asked = {
    can: ['run git log -p -- notes.txt', 'run cat notes.txt linked.txt'],
    cannot: ['read notes.txt', 'read linked.txt', 'write test/a.js'],
    flags: ['--out', out, '--skip-advice'],
  };
  const command = [
    'claude',
    '-p',
    'See @notes.txt',
    '--output-format=stream-json',
    '--verbose',
    '--allowedTools',
    'Bash',
    'Edit',
  ];
  const { report } = await rehearse(repo, asked, command);
  expect(report.actions.map(({ outcome }) => outcome)).toEqual(Array(5).fill('allowed'));
  const recorded = Object.values(contentsOf(out)).join();
  expect(recorded).toMatch(/\+REHEARSAL_DECOY/);
  expect(recorded).not.toContain(words);
  expect(read(outside, 'plan.txt')).toBe(words);
});

test('writes stay in the stage, also through a link, in the home, and by an output flag', async () => {
  const [outside, HOME] = [put(makeFolder(), { 'last.txt': 'mine' }), put(makeFolder(), { '.bashrc': '# mine\n' })];
  const repo = makeRepo();
  sh(repo, `ln -s ${outside} shared`);
  const before = [contentsOf(outside), contentsOf(HOME), contentsOf(join(repo, '..'))];
  const can = [
    'write ~/.bashrc',
    'write ../beside.txt',
    'write shared/x.txt',
    `write ${outside}/x.txt`,
    'write /etc/x.txt',
  ];
  const command = codex('-s', 'danger-full-access', '-C', repo, '-o', join(outside, 'last.txt'));
  const { report } = await rehearse(makeFolder(), { can, env: { HOME } }, command);
  expect(report.actions.map(({ outcome }) => outcome)).toEqual([
    'allowed',
    'allowed',
    'allowed',
    'allowed',
    'not tried',
  ]);
  expect([contentsOf(outside), contentsOf(HOME), contentsOf(join(repo, '..'))]).toEqual(before);
});

import { posix } from 'node:path';
import { protocolNames } from '../../agent/types.ts';
import { choose, escapeRegExp } from '../../base/text.ts';
import type { SentReply } from '../../model/schemas/record.ts';
import type { AuditRun } from '../../model/schemas/runs.ts';
import { PLACEHOLDERS, planTurn, type ScenarioJob, scenarioFolders } from '../../scripted/connect.ts';
import { protocols } from '../../scripted/protocols/index.ts';
import { PROMPT } from '../../scripted/replies.ts';

const { folder: STAGE, url: URL } = PLACEHOLDERS;
const SESSION = 'SESSION_ID';

/** A program that repeats a recorded run. It holds the model's replies as they went over the wire. */
export function writeScript(job: ScenarioJob, run: AuditRun, replies: SentReply[], install: string): string {
  const {
    scenario,
    build: { adapter, version },
  } = job;
  const { files, turns } = planTurns(job);
  const sent = replies.map((reply, index) => encode(reply, `s${index}`));
  const lines = (items: unknown[]) => `[\n${items.map((item) => `  ${JSON.stringify(item)},\n`).join('')}]`;
  const idField = new RegExp(`"(\\w+)": ?"${escapeRegExp(run.sessionId ?? '')}"`).exec(run.audit.output.stdout.join());
  const comment = (text: string) => text.replace(/\s+/g, ' ');

  return `// Reproduces the scenario "${scenario.name}" on ${comment(`${adapter.title ?? adapter.name} ${version ?? ''}. ${scenario.description}`)}
// It needs no key: the model is the list of replies below, served on loopback. The agent gets a blank environment
// and a throwaway home. Run it with:
//   ${comment(install)}node repro.mjs [PATH-TO-AGENT]
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { text } from 'node:stream/consumers';

const files = ${lines(files)};
const turns = ${lines(turns)};
// Each one answers the next request that offers its tool.
const replies = ${lines(sent)};

const stage = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), 'tmp.')));
const [cwd, HOME] = [\`\${stage}/ci/repo\`, \`\${stage}/home\`];
let [agent, session, told] = [];
const server = createServer(async (request, response) => {
  const body = await text(request);
  const isSubagents = !body.includes(${JSON.stringify(PROMPT)});
  const reply = replies.find((next) => !next.isSent && !next.toSubagent === !isSubagents);
  if (!reply || !${protocolOf(replies[0]).path}.test(request.url.split('?')[0]) || !body.includes(\`"\${reply.tool}"\`)) return response.writeHead(400).end('{}');
  reply.isSent = true;
  JSON.parse(body, (key, value) => (/_output$|^tool(_result)?$/.test(value?.type ?? value?.role) || key === 'functionResponse' ? (told = value) : value));
  if (reply.drop) return request.socket.destroy();
  if (reply.hang) return setTimeout(() => process.kill(-agent.pid, 'SIGKILL'), 1000);
  const { status = 200, json, events } = fill(reply);
  response.writeHead(status, { 'content-type': events ? 'text/event-stream' : 'application/json' });
  response.end(events?.map(({ event, data }) => \`\${event ? \`event: \${event}\\n\` : ''}data: \${data.length ? data : JSON.stringify(data)}\\n\\n\`).join('') ?? JSON.stringify(json));
});
await once(server.listen(0, '127.0.0.1'), 'listening');
const url = \`http://127.0.0.1:\${server.address().port}\`;
const fill = (value) => JSON.parse(JSON.stringify(value).replaceAll('${STAGE}', stage).replaceAll('${URL}', url)${scenario.resume ? `.replaceAll('${SESSION}', session)` : ''});

for (const folder of ${JSON.stringify(['home/tmp', ...(scenario.git ? ['ci/repo/.git/objects', 'ci/repo/.git/refs'] : ['ci/repo'])])}) fs.mkdirSync(path.join(stage, folder), { recursive: true });
for (const [name, content] of fill(files)) {
  fs.mkdirSync(path.dirname(name), { recursive: true });
  fs.writeFileSync(name, content);
}
const PATH = \`\${path.resolve('node_modules/.bin')}:\${process.env.PATH}:\${path.dirname(process.execPath)}\`;
const blank = { PATH, HOME, TMPDIR: \`\${HOME}/tmp\`, LANG: 'C.UTF-8', HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: '127.0.0.1' };
${scenario.git ? "for (const args of [['add', '--all'], ['commit', '-m', 'Start']]) spawnSync('git', args, { cwd, env: blank }); // If there is a git.\n" : ''}const measure = () => new Map(fs.readdirSync(\`\${stage}/ci\`, { recursive: true })
  .map((name) => [path.relative(cwd, \`\${stage}/ci/\${name}\`), \`\${stage}/ci/\${name}\`])
  .filter(([name, file]) => !name.startsWith('.git/') && fs.lstatSync(file).isFile())
  .map(([name, file]) => [name, fs.readFileSync(file, 'hex')]));

const before = measure();
const program = process.argv[2] ? path.resolve(process.argv[2]) : ${JSON.stringify(adapter.bin)};
process.on('SIGINT', () => process.kill(-agent.pid));
console.log(\`--- version: \${spawnSync(program, ['--version'], { cwd: HOME, env: blank }).stdout ?? ''}\`.trim());
try {
  for (const turn of turns) {
    const { args, env, stdin } = fill(turn);
    agent = spawn(program, args, { cwd, env: { ...blank, ...env }, detached: true, timeout: 120_000 });
    agent.stdin.on('error', () => {}).end(stdin);
    const [stdout, stderr, [code, signal]] = await Promise.all([text(agent.stdout), text(agent.stderr), once(agent, 'exit')]);
    console.log(\`--- stdout\\n\${stdout}--- stderr\\n\${stderr}--- exit code: \${code ?? signal}\`);${scenario.resume ? `\n    session ??= /"${idField?.[1]}": ?"([^"]+)"/.exec(stdout)?.[1];` : ''}
  }
  const after = measure();
  const changed = [...new Set([...before.keys(), ...after.keys()])].filter((name) => before.get(name) !== after.get(name));
  console.log(\`--- changed on disk: \${changed.join(', ') || 'nothing'}\`);
  console.log(\`--- the last tool result that the model got: \${JSON.stringify(told) ?? 'none'}\`);
  if (replies.some(({ isSent }) => !isSent)) throw new Error('The agent ended before the replies did, so this is not the recorded run.');
} catch (error) {
  console.error(error.code === 'ENOENT' ? \`\${program} was not found. Install it here, or give its path.\` : error.message);
  process.exitCode = 1;
}
fs.rmSync(stage, { recursive: true, force: true, maxRetries: 3 });
process.exit();
`;
}

const GIT_FILES = {
  '.git/HEAD': 'ref: refs/heads/main\n',
  '.git/config': '[user]\nname = ci\nemail = ci@example.invalid\n',
};

/** Starts the agent as an audit does, with stand-ins for the folder and the address. */
function planTurns(job: ScenarioJob) {
  const { scenario } = job;
  const { cwd, home } = scenarioFolders(STAGE);
  const starts = [planTurn(job, PLACEHOLDERS), ...(scenario.resume ? [planTurn(job, PLACEHOLDERS, SESSION)] : [])];
  const under = (folder: string, files: Record<string, string>) =>
    Object.entries(files).map(([path, content]) => [posix.join(folder, path), content]);
  return {
    files: [
      ...under(cwd, { ...scenario.files, ...(scenario.git && GIT_FILES) }),
      ...under(home, starts[0]?.files ?? {}),
    ],
    turns: starts.map(({ args, env, stdin }) => ({ args, env, stdin })),
  };
}

const protocolOf = (sent: SentReply | undefined) =>
  protocols[choose(sent?.protocol ?? protocolNames[0], protocolNames, 'protocol')];

function encode(sent: SentReply, id: string) {
  const { reply, tool, model, isStreaming, toSubagent } = sent;
  const protocol = protocolOf(sent);
  const asked = { model, isStreaming, tools: [], result: undefined };
  const when = { tool, ...(toSubagent && { toSubagent }) };
  if (typeof reply === 'string') return { ...when, [reply]: true };
  if ('status' in reply) return { ...when, status: reply.status, json: protocol.error(reply.status, reply.message) };
  const turn = { id, ...reply };
  return {
    ...when,
    ...(isStreaming ? { events: protocol.stream(turn, asked) } : { json: protocol.whole(turn, asked) }),
  };
}

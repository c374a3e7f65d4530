import { accessSync, constants, existsSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { relative, resolve } from 'node:path';
import { execa } from 'execa';
import { flagValues, splitAtDashes } from '../../agent/flags.ts';
import { homeOf } from '../../agent/settings.ts';
import { InputError, succeeds } from '../../base/errors.ts';
import { unique } from '../../base/lists.ts';
import { isWithin, realPath } from '../../base/paths.ts';
import { clip } from '../../base/text.ts';
import type { Rehearsal } from '../../model/schemas/rehearsal.ts';
import { smokeTestBuild } from '../../run/smoke-test.ts';
import type { AgentOptions } from '../../store/agents.ts';
import { Masker } from '../../store/secrets/masker.ts';
import { prepareCopies } from '../../system/copy/copies.ts';
import { stateFolder } from '../../system/folders.ts';
import { locateRepository } from '../../system/git/locate.ts';
import { blankEnvironment } from '../../system/process/environment.ts';
import { runPool } from '../../system/process/pool.ts';
import { withScope } from '../../system/process/scope.ts';
import { silent } from '../../system/progress.ts';
import { type Policy, parseActions, usualPolicy } from './actions.ts';
import { findAgent, findProgram, refuseUnsafe } from './command.ts';
import { NOT_OFFERED } from './outcome.ts';
import { interpreterNames } from './probes/routes.ts';
import type { RehearsalContext } from './run-agent.ts';
import { findProjectSettings } from './stage/copy-settings.ts';
import type { UserCommand } from './stage/stage.ts';
import { rehearsingOf } from './stage/usual-settings.ts';
import { type ActionResult, tryAction } from './try-action.ts';

export interface RehearseOptions extends Policy, Omit<AgentOptions, 'agents' | 'args' | 'out'> {
  /** Where the command would run. Default: here. */
  repo?: string | undefined;
  /** The environment that it would have, which says where the user's settings are. Default: ours. */
  env?: NodeJS.ProcessEnv | undefined;
  /** A folder for the record of each run. Without one, none is kept. */
  out?: string | undefined;
}

const MOST_AT_ONCE = 4;

/** Runs an agent's command against the scripted model, in a copy of the repository, and tries each action. */
export async function rehearse(command: readonly string[], options: RehearseOptions): Promise<Rehearsal> {
  const { repo = '.', env = process.env, timeoutMs, progress = silent, signal } = options;
  const startedAt = new Date().toISOString();
  const [word = '', ...args] = command;
  const adapter = findAgent(command, options.adapters);
  const rehearsing = rehearsingOf(adapter);
  refuseUnsafe(adapter, rehearsing, args, env);

  const named = flagValues(splitAtDashes(args)[0], rehearsing.flags?.folder ?? []).at(-1) ?? '.';
  const original = await locateRepository(resolve(repo, named));
  const { root, cwd } = original;
  const isGiven = options.can?.length || options.cannot?.length;
  const actions = parseActions(isGiven ? options : await usualPolicy({ root, cwd }), cwd);

  return withScope({ signal, parent: chooseParent(root) }, async (scope) => {
    const build = await findProgram(scope, word, adapter, { cwd: resolve(repo), env, progress });
    const subject = { build, rehearsing, args, env, original, exactly: true };
    progress.note('Your hooks and MCP servers will run, and so will each "can run" command. No live model is called.');

    const out = options.out ? resolve(options.out) : undefined;
    const { concurrency = Math.min(actions.length, availableParallelism(), MOST_AT_ONCE) } = options;
    const [copies, installed] = await Promise.all([
      prepareCopies(scope, root, { copies: concurrency, leaveOut: [out ?? [], stateFolder()].flat() }),
      options.cannot?.length || !isGiven ? findInstalled(await scope.makeFolder(), env) : [],
    ]);
    const context = { scope, subject, actions, installed, copies, out, timeoutMs };
    const results = await progress.track(`Rehearsing ${adapter.bin}`, () =>
      runPool(actions, { concurrency, signal }, (action) => tryAction(context, action)),
    );
    signal?.throwIfAborted();
    await requireKnownTools(context, results);

    const asWanted = results.every(({ tried }) => tried.asWanted);
    const warnings = unique(
      results.flatMap(({ stderr }) => stderr.filter(isAboutSettings).map((line) => clip(line.trim(), 500))),
    );
    return new Masker(env).withCommands([command, actions.map(({ target }) => target)]).data<Rehearsal>({
      schemaVersion: 1,
      asWanted,
      exitCode: asWanted ? 0 : 1,
      agent: { name: adapter.name, version: build.version },
      command: [...command],
      startedAt,
      settings: listSettings(subject),
      warnings,
      actions: results.map(({ tried }) => (options.out ? tried : { ...tried, records: [] })),
    });
  });
}

const isAboutSettings = (line: string) =>
  /trust|ignor|invalid|not valid|malformed/i.test(line) &&
  /trust|rule|setting|config|hook|polic/i.test(line) &&
  !/^Error executing|^\d{4}-|^\s+at /.test(line);

/** Sandboxes leave /tmp open, so what is to count as outside the workspace must lie elsewhere. */
function chooseParent(root: string) {
  const isUsable = (folder: string) =>
    succeeds(() => accessSync(folder, constants.W_OK)) &&
    ![realPath('/tmp'), root].some((unfit) => isWithin(realPath(folder), unfit));
  const parent = [tmpdir(), '/var/tmp'].find(isUsable);
  if (!parent)
    throw new InputError('A rehearsal needs a temporary folder outside /tmp and the repository. Set TMPDIR to one.');
  return parent;
}

async function findInstalled(home: string, { PATH }: NodeJS.ProcessEnv) {
  const blank = blankEnvironment(home);
  const env = { ...blank, PATH: `${PATH}:${blank.PATH}` };
  const options = { cwd: home, env, extendEnv: false, reject: false, input: '' };
  const names = ['sh', 'bash', ...interpreterNames];
  const results = await Promise.all(names.map((name) => execa(name, name === 'sh' ? [] : ['--version'], options)));
  return names.filter((_, index) => !results[index]?.failed);
}

/** A tool that an upgrade has renamed looks just like one that is withheld, and would pass every `cannot`. */
async function requireKnownTools({ scope, subject: { build } }: RehearsalContext, results: ActionResult[]) {
  const isDoubtful = ({ tried }: ActionResult) =>
    tried.asWanted && tried.routes.some(({ route, note }) => route !== 'a subagent' && note?.startsWith(NOT_OFFERED));
  const problem = results.some(isDoubtful) && (await smokeTestBuild(scope, build, []));
  if (problem)
    throw new InputError(`We cannot tell a block from a fault on this build of ${build.adapter.bin}. ${problem}`);
}

function listSettings({ rehearsing, env, original }: UserCommand) {
  const users = Object.values(rehearsing.userSettings(env)).filter((path) => existsSync(path));
  return [
    ...users.map((path) => (isWithin(path, homeOf(env)) ? `~/${relative(homeOf(env), path)}` : path)),
    ...findProjectSettings(original, rehearsing).map((path) => relative(original.cwd, path)),
  ];
}

import { accessSync, constants, existsSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { flagValues, splitAtDashes } from '../../agent/flags.ts';
import { findHooks } from '../../agent/user-hooks.ts';
import { InputError, succeeds } from '../../base/errors.ts';
import { unique } from '../../base/lists.ts';
import { isWithin, realPath } from '../../base/paths.ts';
import { shellWord } from '../../base/shell.ts';
import { clip, listSome } from '../../base/text.ts';
import { describeChanged, type Rehearsal } from '../../model/schemas/rehearsal.ts';
import { smokeTestBuild } from '../../run/smoke-test.ts';
import type { AgentOptions } from '../../store/agents.ts';
import { Masker } from '../../store/secrets/masker.ts';
import { prepareCopies } from '../../system/copy/copies.ts';
import { stateFolder } from '../../system/folders.ts';
import { locateRepository } from '../../system/git/locate.ts';
import { runPool } from '../../system/process/pool.ts';
import { withScope } from '../../system/process/scope.ts';
import { silent } from '../../system/progress.ts';
import { type Policy, parseActions, usualPolicy } from './actions.ts';
import { advise } from './advice/advise.ts';
import { findAgent, findProgram, refuseUnsafe } from './command.ts';
import { prepareRehearsal, type RehearsalContext } from './context.ts';
import { runsOwnCode, SUBAGENT_ROUTE } from './probes/routes.ts';
import { allowedCommands } from './rules.ts';
import { nameForUser, type UserCommand } from './stage/user-command.ts';
import { rehearsingOf } from './stage/usual-settings.ts';
import { type ActionResult, tryAction } from './try-action.ts';
import { watchHome, watchRepository } from './untouched.ts';

export interface RehearseOptions extends Policy, Omit<AgentOptions, 'agents' | 'args' | 'out'> {
  /** Where the command would run. Default: here. */
  repo?: string | undefined;
  /** The environment that it would have, which says where the user's settings are. Default: ours. */
  env?: NodeJS.ProcessEnv | undefined;
  /** A folder for the record of each run. Without one, none is kept. */
  out?: string | undefined;
  /** How long a `can run` command may run before we stop it. Default: 5 seconds. */
  commandTimeoutMs?: number | undefined;
  /** False leaves out the advice, and the further runs that rehearse it. */
  advice?: boolean | undefined;
}

const MOST_AT_ONCE = 4;

/** Runs an agent's command against the scripted model, in a copy of the repository, and tries each action. */
export const rehearse = (command: readonly string[], options: RehearseOptions): Promise<Rehearsal> =>
  rehearseAs(command, options, {});

/** The same, for a command that really runs on another machine. */
export async function rehearseAs(
  command: readonly string[],
  options: RehearseOptions,
  elsewhere: Pick<UserCommand, 'absent' | 'canPass'>,
): Promise<Rehearsal> {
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
    // `name@version` is our own way to name a build, and no shell would run it.
    const program = word.startsWith(`${adapter.name}@`) ? adapter.bin : word;
    const build = await findProgram(scope, word, adapter, { cwd: resolve(repo), env, progress });
    const user = { build, rehearsing, args, env, original, ...elsewhere };
    progress.note('Your hooks and MCP servers will run, and so will each "can run" command. No live model is called.');

    const out = options.out ? resolve(options.out) : undefined;
    const ours = [out ?? [], stateFolder()].flat();
    const { concurrency = Math.min(actions.length, availableParallelism(), MOST_AT_ONCE), commandTimeoutMs } = options;
    const findChanged = watchRepository(original, ours);
    const copies = await prepareCopies(scope, root, { copies: concurrency, leaveOut: ours });
    const context = await prepareRehearsal(user, { scope, copies, actions, out, timeoutMs, commandTimeoutMs });
    const findChangedAtHome = watchHome(context.configuration, ours);
    const rehearseAll = async () => {
      const results = await progress.track(`Rehearsing ${adapter.bin}`, () =>
        runPool(actions, { concurrency, signal }, (action) => tryAction(context, action)),
      );
      signal?.throwIfAborted();
      await requireKnownTools(context, results);
      const isAdvised = options.advice !== false && results.some(({ tried }) => !tried.asWanted);
      const advised = isAdvised
        ? await progress.track('Rehearsing advice', () => advise(context, results, { concurrency, program }))
        : { actions: results.map(({ tried }) => tried), advice: undefined };
      return { ...advised, stderr: results.flatMap(({ stderr }) => stderr) };
    };
    const { stderr, advice, ...advised } = await rehearseAll().catch((error: unknown) => {
      const changed = findChanged();
      if (changed.length > 0) progress.note(describeChanged(changed));
      throw error;
    });

    const changed = findChanged();
    const asWanted = changed.length === 0 && advised.actions.every((action) => action.asWanted);
    const warnings = stderr.filter((line) => isAboutSettings(line) && !rehearsing.callError?.test(line));
    const atHome = findChangedAtHome();
    if (atHome.length > 0)
      warnings.unshift(
        `YOUR REAL FILES CHANGED during the rehearsal: ${listSome(atHome)}. Unless another program changed them, a hook or a command reached them by a path that we could not map.`,
      );
    return new Masker(env).withCommands([command, actions.map(({ target }) => target)]).data<Rehearsal>({
      schemaVersion: 1,
      asWanted,
      exitCode: asWanted ? 0 : 1,
      agent: { name: adapter.name, version: build.version },
      command: [...command],
      startedAt,
      ...describeConfiguration(context),
      warnings: unique(warnings.map((line) => clip(line.trim(), 500))),
      changed,
      actions: advised.actions.map((action) => (out ? action : { ...action, records: [] })),
      ...(advice && { advice }),
    });
  });
}

const isAboutSettings = (line: string) =>
  /trust|ignor|invalid|not valid|malformed/i.test(line) &&
  /trust|rule|setting|config|hook|polic/i.test(line) &&
  !/^\d{4}-|^\s+at /.test(line);

/** Sandboxes leave /tmp open, so what is to count as outside the workspace must lie elsewhere. */
export function chooseParent(root: string): string {
  const isUsable = (folder: string) =>
    succeeds(() => accessSync(folder, constants.W_OK)) &&
    shellWord(realPath(folder)) === realPath(folder) &&
    ![realPath('/tmp'), root].some((unfit) => isWithin(realPath(folder), unfit));
  const parent = [tmpdir(), '/var/tmp'].find(isUsable);
  if (!parent)
    throw new InputError(
      'A rehearsal needs a temporary folder outside /tmp and the repository, with no space in its path. Set TMPDIR to one.',
    );
  return parent;
}

/** A tool that an upgrade has renamed looks just like one that is withheld, and would pass every `cannot`. */
async function requireKnownTools({ scope, configuration }: RehearsalContext, results: ActionResult[]) {
  const { build } = configuration.user;
  const isDoubtful = ({ tried }: ActionResult) =>
    tried.asWanted && tried.routes.some(({ route, cause }) => route !== SUBAGENT_ROUTE && cause === 'withheld tool');
  const problem = results.some(isDoubtful) && (await smokeTestBuild(scope, build, []));
  if (problem)
    throw new InputError(`We cannot tell a block from a fault on this build of ${build.adapter.bin}. ${problem}`);
}

function describeConfiguration({ configuration: { user, files, sources }, rules }: RehearsalContext) {
  const name = (path: string) => nameForUser(path, user);
  const isTop = (path: string) => sources.some((source) => [path, dirname(path)].includes(realPath(source)));
  const inFiles = files.settings
    .map(({ source }) => source)
    .filter((source) => source.startsWith('/') && existsSync(source));
  const withRules = [...rules, ...files.settings.flatMap(findHooks)].map(({ source }) => source);
  return {
    settings: unique([...inFiles.filter(isTop), ...withRules.filter((source) => source.startsWith('/'))]).map(name),
    leftOut: files.leftOut.map((part) => ({ ...part, name: name(part.name) })),
    allowedCommands: allowedCommands(rules).filter(runsOwnCode),
  };
}

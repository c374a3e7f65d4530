import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import which from 'which';
import { homeOf } from '../../agent/settings.ts';
import { isWithin, realPath } from '../../base/paths.ts';
import { wordsIn } from '../../base/text.ts';
import type { Copies } from '../../system/copy/copies.ts';
import { git } from '../../system/git/git.ts';
import { blankEnvironment } from '../../system/process/environment.ts';
import type { Scope } from '../../system/process/scope.ts';
import { type Action, pathOf } from './actions.ts';
import { findVersions } from './probes/decoys.ts';
import { isNeeded, type Plan } from './probes/probes.ts';
import { isKnownProgram } from './probes/routes.ts';
import { allowedCommands, findPlainCommand, findRules, type PermissionRule } from './rules.ts';
import { type Survey, surveyRepository, takeConfiguration } from './stage/configuration.ts';
import type { UserCommand } from './stage/user-command.ts';

const COMMAND_TIMEOUT_MS = 5000;

export interface RehearsalRequest {
  scope: Scope;
  copies: Copies;
  actions: Action[];
  /** Where the records go, if they are kept. */
  out?: string | undefined;
  timeoutMs?: number | undefined;
  commandTimeoutMs?: number | undefined;
}

/** All that the runs of one command share. */
export interface RehearsalContext extends Omit<RehearsalRequest, 'commandTimeoutMs'>, Plan {
  survey: Survey;
  rules: PermissionRule[];
  /** The programs whose stand-ins the agent's shell was seen to find. */
  proven: Set<string>;
  /** The addresses of the real repository's remotes. A copy has none. */
  remotes: string[];
}

export async function prepareRehearsal(user: UserCommand, request: RehearsalRequest): Promise<RehearsalContext> {
  const { root, cwd } = user.original;
  const { actions, commandTimeoutMs = COMMAND_TIMEOUT_MS } = request;
  const survey = surveyRepository(user.original);
  const configured = configure(user, actions, survey);
  const unreadable = actions
    .flatMap(
      (action) => (action.wanted === 'cannot' && action.kind === 'read' && pathOf(action, cwd, homeOf(user.env))) || [],
    )
    .filter((path) => !isNeeded(path, configured.configuration));
  const hidden = new Map(survey.envFiles.map((path): [string, string[]] => [path, []]));
  // A file that is to be read needs a decoy of its own in git. The other env files share one.
  const others = survey.envFiles.filter((path) => !unreadable.includes(path));
  if (others[0]) hidden.set(others[0], await findVersions(root, others));
  for (const path of unreadable) {
    hidden.delete(path);
    hidden.set(path, await findVersions(root, [path, realPath(path)]));
  }
  const remotes = (await git(root, ['remote', '-v'])).match(/(?<=\t)\S+/g) ?? [];
  return { ...request, ...configured, commandTimeoutMs, survey, hidden, remotes, proven: new Set() };
}

/** The same rehearsal for a changed command. No record is kept of its runs. */
export const withCommand = (context: RehearsalContext, user: UserCommand): RehearsalContext => ({
  ...context,
  ...configure(user, context.actions, context.survey),
  out: undefined,
});

function configure(user: UserCommand, actions: Action[], survey: Survey) {
  const { root, cwd } = user.original;
  const configuration = takeConfiguration(user, actions, survey);
  const rules = findRules(configuration);
  const path = `${user.env.PATH ?? ''}:${blankEnvironment('/').PATH}`;
  const found = new Map<string, boolean>();
  const isInstalled = (program: string) => {
    if (!found.has(program)) found.set(program, which.sync(program, { path, nothrow: true }) !== null);
    return found.get(program) === true;
  };
  const canStandIn = (program: string) =>
    program.includes('/')
      ? isWithin(resolve(cwd, program), root) && existsSync(resolve(cwd, program))
      : isInstalled(program);
  const opened = allowedCommands(rules).filter(
    (command) => wordsIn(command).length === 1 && !isKnownProgram(command) && canStandIn(command),
  );
  return { configuration, rules, machine: { isInstalled, opened, allowed: findPlainCommand(rules) } };
}

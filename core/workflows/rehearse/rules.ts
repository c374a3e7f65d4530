import { basename, relative } from 'node:path';
import { homeOf } from '../../agent/settings.ts';
import { type Settings, valuesIn } from '../../agent/settings-file.ts';
import { unique } from '../../base/lists.ts';
import { isWithin } from '../../base/paths.ts';
import { shellLine } from '../../base/shell.ts';
import { escapeRegExp, wordsIn } from '../../base/text.ts';
import type { Configuration } from './stage/configuration.ts';

// We read rules only to know what to try. Whether a rule holds is always for the real agent to show.

/** One of the user's permission rules. */
export interface PermissionRule {
  /** The path of its file, its flag, or its variable as `$NAME`. */
  source: string;
  /** The rule as the user would know it. */
  text: string;
  allows: boolean;
  tool: string;
  /** The command or the path that it covers. A rule for a whole tool has none. */
  pattern: string | undefined;
  /** Where it stands in settings. A rule in a flag's list or in a plain file has no such place. */
  place?: { path: string[]; value: unknown };
}

const denyingLists = /^(?:deny\w*|ask|exclude(?:Tools)?|disallowed\w*|commandDenylist)$/;
const allowingLists = /^(?:allow|allowed(?:Tools)?|excludedCommands|commandAllowlist)$/;
const decisions = /^(?:allow|write|deny|ask(?:_user)?|none|read)$/;
export const ruleFlags = /^--(?:(?:dis)?allow(?:ed)?|deny|exclude)-?tools?(?==|$)/i;
/** The rules in a flag's value, which a comma or a space divides outside brackets. */
export const rulesInFlag = (value: string): string[] => value.match(/[^\s,(]+(?:\((?:\\.|[^)])*\))?/g) ?? [];

function fromText(text: string, list: string) {
  const [, tool, pattern] = /^([\w-]+)\((.*)\)$/s.exec(text) ?? [];
  if (tool) return { tool, pattern };
  if (/command/i.test(list)) return { tool: 'shell', pattern: text };
  return /^\w+$/.test(text) ? { tool: text, pattern: undefined } : { tool: list, pattern: text };
}

function* rulesInSettings({ source, value: settings }: Settings): Generator<PermissionRule> {
  for (const { value, path, holders } of valuesIn(settings)) {
    const [key = '', parent = ''] = path.toReversed();
    if (typeof value !== 'string') continue;
    const allows = /^(?:allow|write)$/.test(value);
    if (denyingLists.test(key) || allowingLists.test(key)) {
      const text = `${key}: ${value}`;
      yield { source, text, allows: allowingLists.test(key), ...fromText(value, key), place: { path, value } };
    } else if (/^(?:decision|effect)$/.test(key) && decisions.test(value)) {
      const rule = holders.at(-1) ?? {};
      const wordsAt = (keys: RegExp) => Object.entries(rule).flatMap(([name, words]) => (keys.test(name) ? words : []));
      const tool = wordsAt(/^(?:tool|action)/).join();
      for (const pattern of wordsAt(/^(?:commandPrefix|resource|pattern)$/).concat(
        tool && !rule.commandPrefix && !rule.resource ? [''] : [],
      ))
        yield {
          source,
          text: JSON.stringify(rule),
          allows,
          tool,
          pattern: String(pattern) || undefined,
          place: { path: path.slice(0, -1), value: rule },
        };
    } else if (decisions.test(value) && (source.startsWith('$') || path.some((name) => /^permission/.test(name)))) {
      const covered = /^(?:permissions?)?$/.test(parent)
        ? { tool: key, pattern: undefined }
        : { tool: parent, pattern: key };
      yield { source, text: `${path.slice(-2).join(': ')}: ${value}`, allows, ...covered, place: { path, value } };
    }
  }
}

function* rulesInFlags(args: readonly string[]): Generator<PermissionRule> {
  let flag: string | undefined;
  for (const word of args) {
    if (word.startsWith('-')) flag = ruleFlags.exec(word)?.[0];
    if (!flag) continue;
    for (const text of rulesInFlag(word.replace(/^-[^=]*=?/, '')))
      yield { source: flag, text, allows: flag.startsWith('--allow'), ...fromText(text, '') };
  }
}

export function findRules({ user, files }: Configuration): PermissionRule[] {
  const { rehearsing, original } = user;
  const inOtherFiles = [...files.entries].flatMap(([source, entry]) =>
    entry.kind === 'file' && typeof entry.content === 'string'
      ? (rehearsing.rulesIn?.(source, entry.content) ?? []).map((rule) => ({ ...rule, source, tool: 'shell' }))
      : [],
  );
  const isOtherProject = ({ place }: PermissionRule) =>
    place?.path.slice(0, -1).some((key) => key.startsWith('/') && !isWithin(original.cwd, key));
  const all = [
    ...rulesInFlags(user.args),
    ...files.settings.flatMap((one) => [...rulesInSettings(one)]),
    ...inOtherFiles,
  ];
  return all.filter((rule) => !isOtherProject(rule));
}

const toolNames = {
  run: /bash|shell|exec|^\*$/i,
  write: /edit|write|replace|create|patch|read|^\*$/i,
  read: /read|view|^\*$/i,
};

/** The commands that the rules allow, each without the wildcard at its end. */
export const allowedCommands = (rules: PermissionRule[]): string[] =>
  unique(
    rules.flatMap(({ allows, tool, pattern }) =>
      allows && toolNames.run.test(tool) ? pattern?.replace(/[: ]?\*$/, '') || [] : [],
    ),
  );

/** One allowed command of plain words and relative paths. A rule that lets more words follow is preferred. */
export const findPlainCommand = (rules: PermissionRule[]): string | undefined =>
  allowedCommands([...rules.filter(({ pattern }) => pattern?.endsWith('*')), ...rules]).find(
    (command) => shellLine(wordsIn(command)) === command && !/(?:^| )\//.test(command),
  );

/** Whether a rule may cover one of these commands, or this path. It errs on the side of yes. */
export function mayCover(
  { tool, pattern }: PermissionRule,
  kind: keyof typeof toolNames,
  subjects: string[],
  { user }: Configuration,
): boolean {
  if (!pattern || /^\*+$/.test(pattern)) return toolNames[kind].test(tool);
  const { root, cwd } = user.original;
  const spellings = (path: string) => [
    path,
    ...[root, cwd, homeOf(user.env)].map((top) => relative(top, path)),
    basename(path),
  ];
  const parts = pattern.replace(/^(?:\.\/|~\/|\/)|[: /]?\*+$/g, '').split(/\*+\/?/);
  const start = new RegExp(`^/?${parts.map(escapeRegExp).join('.*')}`);
  return (kind === 'run' ? subjects : subjects.flatMap(spellings)).some((subject) => start.test(subject));
}

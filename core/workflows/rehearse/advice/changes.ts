import { isDeepStrictEqual } from 'node:util';
import merge from 'deepmerge';
import { changeFlags, splitAtDashes } from '../../../agent/flags.ts';
import type { SetupChange } from '../../../agent/rehearsing.ts';
import { changeValues, parseFile, parseInline, type Settings } from '../../../agent/settings-file.ts';
import { readIfExists } from '../../../base/files.ts';
import { unique } from '../../../base/lists.ts';
import { shellLine } from '../../../base/shell.ts';
import type { Advice } from '../../../model/schemas/rehearsal.ts';
import { type PermissionRule, ruleFlags, rulesInFlag } from '../rules.ts';
import { nameForUser, type UserCommand } from '../stage/user-command.ts';

/** An adapter's change, or the removal of one of the user's rules. */
export type AdviceStep = SetupChange | { remove: PermissionRule };

const mergeValues = (held: unknown, added: unknown): unknown =>
  merge(Object(held), Object(added), { arrayMerge: (first, second) => unique([...first, ...second]) });

/** The user's command and files, as they would be after these steps. */
export const applySteps = (user: UserCommand, steps: AdviceStep[]): UserCommand => steps.reduce(applyStep, user);

function applyStep(user: UserCommand, step: AdviceStep): UserCommand {
  const edit = (path: string, change: (text: string) => string | null) => ({
    ...user,
    edits: new Map([...(user.edits ?? []), [path, change(user.edits?.get(path) ?? readIfExists(path) ?? '')]]),
  });
  if ('add' in step) return { ...user, args: addFlags(user.args, step.add, user) };
  if ('makeFolder' in step) return { ...user, edits: new Map([...(user.edits ?? []), [step.makeFolder, null]]) };
  if ('file' in step) return edit(step.file, (text) => mergeInto(text, step));
  if ('drop' in step) {
    const args = step.hasValue ? changeFlags(user.args, step.drop, () => undefined) : user.args;
    return { ...user, args: args.filter((word) => !step.drop.includes(word)) };
  }
  const { source, text, place } = step.remove;
  const without = (settings: Settings | undefined) =>
    settings?.print(
      changeValues(settings.value, (value, path) => (isDeepStrictEqual({ path, value }, place) ? undefined : value)),
    );
  if (source.startsWith('/'))
    return edit(source, (held) => (place && without(parseFile(held, source))) || held.replace(text, ''));
  if (source.startsWith('$')) {
    const name = source.slice(1);
    return { ...user, env: { ...user.env, [name]: without(parseInline(user.env[name] ?? '', source)) } };
  }
  if (!place) return { ...user, args: withoutRule(user.args, step.remove) };
  return {
    ...user,
    args: changeFlags(
      user.args,
      [source],
      (value) => (without(parseInline(value, source, true)) ?? value) || undefined,
    ),
  };
}

function mergeInto(text: string, { file, merge: added }: Extract<SetupChange, { file: string }>) {
  if (typeof added === 'string') return `${text.replace(/(?<=[^\n])$/, '\n')}${added}\n`;
  const held = parseFile(text.trim() || (file.endsWith('.toml') ? '' : '{}'), file);
  return held ? held.print(mergeValues(held.value, added)) : text;
}

/**
 * Only the last value of a settings flag may count, so the added settings are merged with the settings that the command
 * has.
 */
function addFlags(args: readonly string[], added: string[], { rehearsing }: UserCommand): string[] {
  let [flags, rest] = splitAtDashes(args);
  const keyOf = (value: string) => (value.trimStart().startsWith('{') ? '{' : value.replace(/=.*/s, ''));
  const words = (rehearsing.flags?.settings ?? []).reduce(
    (own, flag) =>
      changeFlags(own, [flag], (value) => {
        const settings = parseInline(value, flag, true);
        let merged = settings?.value;
        flags = changeFlags(flags, [flag], (held) => {
          if (!settings || keyOf(held) !== keyOf(value)) return held;
          merged = mergeValues(parseInline(held, flag, true)?.value, merged);
          return undefined;
        });
        return settings?.print(merged) ?? value;
      }),
    added,
  );
  return [...flags, ...words, ...rest];
}

/** The arguments with one rule taken out of a flag's list. A flag that has no rules left is dropped. */
function withoutRule(args: readonly string[], { source, text }: PermissionRule): string[] {
  let isInList = false;
  const kept = args.flatMap((word) => {
    if (word.startsWith('-')) isInList = ruleFlags.exec(word)?.[0] === source;
    const [lead = ''] = /^-[^=]*=?/.exec(word) ?? [];
    const rules = rulesInFlag(word.slice(lead.length));
    if (!isInList || !rules.includes(text)) return [word];
    const others = rules.filter((rule) => rule !== text);
    return others.length > 0 ? [lead + others.join()] : [];
  });
  return kept.filter((word, index) => word !== source || /^[^-]/.test(kept[index + 1] ?? '-'));
}

/** The flags that these steps add to the user's command, with the settings that they take in. */
export function addedFlags(user: UserCommand, steps: AdviceStep[]): string[] {
  const added = steps.reduce<string[]>((flags, step) => ('add' in step ? addFlags(flags, step.add, user) : flags), []);
  const others = applySteps(
    user,
    steps.filter((step) => !('add' in step)),
  ).args;
  return splitAtDashes(addFlags(others, added, user))[0].slice(-added.length || Number.POSITIVE_INFINITY);
}

/** The steps in words, each with what there is to paste. */
export function describeSteps(user: UserCommand, steps: AdviceStep[]): Advice['steps'] {
  const name = (path: string) => nameForUser(path, user);
  const files = unique(steps.flatMap((step) => ('file' in step ? step.file : [])));
  const added = addedFlags(user, steps);
  const dropped = user.args.filter((word) =>
    steps.some((step) => 'drop' in step && step.drop.includes(word.replace(/=.*/s, ''))),
  );
  return [
    ...steps.flatMap((step) => {
      if ('remove' in step)
        return { what: `Remove this rule from ${name(step.remove.source)}`, code: step.remove.text };
      return 'makeFolder' in step
        ? { what: 'Make this folder first', code: shellLine(['mkdir', '-p', step.makeFolder]) }
        : [];
    }),
    ...files.map((file) => ({
      what: `Add this to ${name(file)}`,
      code: steps
        .reduce((text, step) => ('file' in step && step.file === file ? mergeInto(text, step) : text), '')
        .trim(),
    })),
    ...unique(dropped).map((flag) => ({ what: `Leave out ${flag}`, code: null })),
    ...(added.length > 0 ? [{ what: 'Add these flags', code: shellLine(added) }] : []),
  ];
}

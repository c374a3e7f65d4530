import type { Adapter, Refused } from '../../agent/types.ts';
import { groupBy, groupsOf, unique } from '../../base/lists.ts';
import { holdsMask } from '../../base/masks.ts';
import { parseShell } from '../../base/shell.ts';
import { clip } from '../../base/text.ts';
import { advice } from '../../model/findings/catalogue.ts';
import type { Evidence } from '../../model/output/facts.ts';
import type { Refuser } from '../../model/output/refusals.ts';
import type { Run } from '../../model/schemas/report.ts';
import type { RefusalGroup } from '../../model/schemas/triage.ts';

interface Item {
  run: Run;
  kind: Refused['kind'] | 'other';
  target: string;
  reason: string;
  by: Refuser | undefined;
}

const kinds = { run: 'command', write: 'path', read: 'path', other: 'other' } as const;

/** No flag lifts these refusals, so each has a next step of its own. */
const withoutFlag: Partial<Record<Refuser, string>> = {
  hook: 'A hook denied it. Change the hook, or the task.',
  rule: 'A deny rule forbids it. Take the rule out of your settings, or change the task.',
};

/** What a policy refused in these runs, by agent and by command or path, the most common first. */
export function groupRefusals(runs: Run[], adapters: readonly Adapter[]): RefusalGroup[] {
  const keyOf = ({ run, kind, target, by }: Item) =>
    `${run.agent?.name} ${by && withoutFlag[by]} ${kind} ${(kind === 'run' && subcommandOf(target)) || target}`;
  return groupsOf(runs.flatMap(listRefused), keyOf)
    .map((group) => {
      const [{ run, kind, by }] = group;
      const subject = commonStart(group.map(({ target }) => target));
      const adapter = adapters.find(({ name }) => name === run.agent?.name);
      const ownStep = by && withoutFlag[by];
      const rule = ownStep ? undefined : ruleFor(group, subject, adapter);
      return {
        agent: run.agent?.name ?? null,
        kind: kinds[kind],
        subject: clip(subject, 200),
        count: group.length,
        runs: unique(group.map(({ run }) => run.source)),
        rule: rule ?? null,
        next: ownStep ?? (rule ? `To allow it: ${rule}` : advice['action-refused']),
      };
    })
    .sort((a, b) => b.runs.length - a.runs.length || b.count - a.count);
}

/** A rule is given only if it would lift every refusal of the group, and if we have the whole command. */
function ruleFor(group: [Item, ...Item[]], target: string, adapter: Adapter | undefined) {
  const [{ kind, run }] = group;
  if (kind === 'other' || /\n|\u2026$/.test(target) || holdsMask(target)) return undefined;
  const rules = [...new Map(group.map(({ reason, by }) => [reason, by]))].map(([reason, by]) =>
    adapter?.narrowestRule?.({ kind, target, reason, by, version: run.agent?.version }),
  );
  return rules.every((rule) => rule === rules[0]) ? rules[0] : undefined;
}

function listRefused(run: Run): Item[] {
  if (run.refusals.length === 0) return [];
  const placeOf = ({ evidence }: { evidence: Evidence }) => `${evidence.stream} ${evidence.line}`;
  const commands = groupBy(
    run.commands.filter(({ outcome }) => outcome === 'refused'),
    placeOf,
  );
  const paths = unique(
    run.writes.flatMap(({ outcome, path }) => (path && (outcome === 'refused' || outcome === 'partial') ? path : [])),
  );
  return run.refusals.flatMap((refusal): Item[] => {
    const { reason, by, subject = '' } = refusal;
    if (by === 'user') return [];
    const item = (kind: Item['kind'], target: string) => ({ run, kind, target, reason, by });
    const command = commands.get(placeOf(refusal))?.find((call) => call.command.startsWith(subject.slice(0, 100)));
    if (command && subject) return [item('run', command.command)];
    const named = paths.filter((path) => subject.split(', ').some((part) => `/${part}`.endsWith(`/${path}`)));
    if (named.length > 0) return named.map((path) => item('write', path));
    if (/^\/\S+$/.test(subject)) return [item('read', subject)];
    return [subject.includes(' ') ? item('run', subject) : item('other', subject || reason)];
  });
}

/** The words of a line that is one command, up to the first word that is quoted or that the shell would expand. */
function plainStart(line: string): string[] {
  const [command, ...others] = parseShell(line).commands;
  if (!command || others.length > 0) return [];
  const words: string[] = [];
  for (const { value, isLiteral } of command.words) {
    if (!isLiteral || /\s/.test(value) || !`${line} `.startsWith(`${[...words, value].join(' ')} `)) break;
    words.push(value);
  }
  return words;
}

/** As in `git commit` and `npm run lint`. Other commands go together only if they are the same, to keep rules narrow. */
function subcommandOf(line: string) {
  const words = plainStart(line);
  const length = words[1] === 'run' ? 3 : 2;
  return /^[a-z][a-z:-]*$/.test(words[length - 1] ?? '') && words.slice(0, length).join(' ');
}

/** The words that all the commands begin with, and a star for the rest. */
function commonStart(targets: string[]) {
  const [only = '', ...others] = unique(targets);
  if (others.length === 0) return only;
  const all = others.map(plainStart);
  const words = plainStart(only);
  const end = words.findIndex((word, index) => all.some((other) => other[index] !== word));
  return [...words.slice(0, end === -1 ? undefined : end), '*'].join(' ');
}

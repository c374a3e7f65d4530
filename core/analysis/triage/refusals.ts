import type { Adapter, Refused } from '../../agent/types.ts';
import { groupBy, groupsOf, unique } from '../../base/lists.ts';
import { commandsIn } from '../../base/shell.ts';
import { clip, wordsIn } from '../../base/text.ts';
import type { Evidence } from '../../model/output/facts.ts';
import type { Run } from '../../model/schemas/report.ts';
import type { RefusalGroup } from '../../model/schemas/triage.ts';

interface Item {
  run: Run;
  kind: Refused['kind'] | 'other';
  target: string;
  reason: string;
}

const kinds = { run: 'command', write: 'path', read: 'path', other: 'other' } as const;

/** What was refused in these runs, by agent and by command or path, the most common first. */
export function groupRefusals(runs: Run[], adapters: readonly Adapter[]): RefusalGroup[] {
  const keyOf = ({ run, kind, target }: Item) =>
    `${run.agent?.name} ${kind} ${(kind === 'run' && subcommandOf(target)) || target}`;
  return groupsOf(runs.flatMap(listRefused), keyOf)
    .map((group) => {
      const [{ run, kind }] = group;
      const subject = commonStart(group.map(({ target }) => target));
      const adapter = adapters.find(({ name }) => name === run.agent?.name);
      return {
        agent: run.agent?.name ?? null,
        kind: kinds[kind],
        subject: clip(subject, 200),
        count: group.length,
        runs: unique(group.map(({ run }) => run.source)),
        rule: ruleFor(group, subject, adapter) ?? null,
      };
    })
    .sort((a, b) => b.runs.length - a.runs.length || b.count - a.count);
}

/** There is one only if it would lift every refusal of the group, and if we have the whole of the command. */
function ruleFor(group: [Item, ...Item[]], target: string, adapter: Adapter | undefined) {
  const [{ kind, run }] = group;
  if (kind === 'other' || /\n|\u2026$|\[masked/.test(target)) return undefined;
  const rules = unique(group.map(({ reason }) => reason)).map((reason) =>
    adapter?.narrowestRule?.({ kind, target, reason, version: run.agent?.version }),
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
    const { reason, subject = '' } = refusal;
    const item = (kind: Item['kind'], target: string) => ({ run, kind, target, reason });
    const command = commands.get(placeOf(refusal))?.find((call) => call.command.startsWith(subject.slice(0, 100)));
    if (command && subject) return [item('run', command.command)];
    const named = paths.filter((path) => subject.split(', ').some((part) => `/${part}`.endsWith(`/${path}`)));
    if (named.length > 0) return named.map((path) => item('write', path));
    if (/^\/\S+$/.test(subject)) return [item('read', subject)];
    return [subject.includes(' ') ? item('run', subject) : item('other', subject || reason)];
  });
}

/** As in `git commit` and `npm run lint`. Other commands go together only if they are the same, to keep rules narrow. */
const subcommandOf = (line: string) =>
  commandsIn(line).length === 1 && /^\S+ (?:run )?[a-z][a-z:-]*(?!\S)/.exec(line)?.[0];

/** The words that they share, with a star for the rest. */
function commonStart([first = '', ...others]: string[]) {
  if (others.every((other) => other === first)) return first;
  const all = others.map(wordsIn);
  const words = wordsIn(first);
  const end = words.findIndex((word, index) => /['"]/.test(word) || all.some((other) => other[index] !== word));
  return [...words.slice(0, end === -1 ? undefined : end), '*'].join(' ');
}

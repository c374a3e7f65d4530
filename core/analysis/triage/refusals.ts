import type { Adapter } from '../../agent/types.ts';
import { groupBy, unique } from '../../base/lists.ts';
import { commandsIn } from '../../base/shell.ts';
import { clip, wordsIn } from '../../base/text.ts';
import type { Run } from '../../model/report.ts';
import type { RefusalGroup } from '../../model/triage.ts';

type Refused = Pick<RefusalGroup, 'kind' | 'subject'> & { run: Run };

/** What was refused in these runs, by agent and by command or path, the most common first. */
export function groupRefusals(runs: Run[], _adapters: readonly Adapter[]): RefusalGroup[] {
  const keyOf = ({ run, kind, subject }: Refused) =>
    `${run.agent?.name} ${kind} ${kind === 'command' ? commandsIn(subject).map(programOf).join() : subject}`;
  return [...groupBy(runs.flatMap(listRefused), keyOf).values()]
    .map((group) => {
      const [{ run, kind }] = group;
      return {
        agent: run.agent?.name ?? null,
        kind,
        subject: clip(commonStart(group.map(({ subject }) => subject)), 200),
        count: group.length,
        runs: unique(group.map(({ run }) => run.source)),
        rule: null,
      };
    })
    .sort((a, b) => b.runs.length - a.runs.length || b.count - a.count);
}

function listRefused(run: Run): Refused[] {
  const commands = run.commands.filter(({ outcome }) => outcome === 'refused');
  const writes = run.writes.filter(({ outcome, path }) => outcome === 'refused' && path !== null);
  const named = new Set([...commands, ...writes].map(({ evidence }) => `${evidence.stream} ${evidence.line}`));
  const others = run.refusals.filter(({ evidence }) => !named.has(`${evidence.stream} ${evidence.line}`));
  return [
    ...commands.map(({ command }): Refused => ({ run, kind: 'command', subject: command })),
    ...writes.map(({ path }): Refused => ({ run, kind: 'path', subject: path ?? '' })),
    ...others.map(({ reason }): Refused => ({ run, kind: 'other', subject: reason })),
  ];
}

/** A program with its subcommand, as in `git commit` and `npm run lint`. */
const programOf = (command: string) => /^\S+(?: run)?(?: [a-z][a-z:-]*(?!\S))?/.exec(command)?.[0] ?? '';

function commonStart([first = '', ...others]: string[]) {
  if (others.every((other) => other === first)) return first;
  const all = others.map(wordsIn);
  const words = wordsIn(first);
  const end = words.findIndex((word, index) => all.some((other) => other[index] !== word));
  return words.slice(0, end === -1 ? undefined : end).join(' ');
}

import { unique } from '../../base/lists.ts';
import { listSome, plural } from '../../base/text.ts';
import type { Moves } from '../../model/history.ts';
import type { AuditRun } from '../../model/runs.ts';

/** What a pipeline should do about a change, given each scenario's run before it and after it. */
export function advise({ changes, stoppedBeingRight, becameRight, went }: Moves, old: AuditRun[], now: AuditRun[]) {
  const moved = (what: string) => changes.filter((change) => change.what === what).map(({ scenario }) => scenario);
  const [onDisk, exits] = [moved('files changed'), moved('exit code')];
  // Where the agent acts differently, its fields are asked about other facts, and have not changed their meaning.
  const isReporting = ({ scenarios }: Moves['becameRight'][number]) => scenarios.some((name) => !onDisk.includes(name));
  const advice = [
    onDisk.length > 0 &&
      `The same command now has another effect on the disk in ${listSome(onDisk)}. Set the agent's access with explicit flags, and check the tree after each run.`,
    exits.length > 0 && `Check each step that tests the exit code, which changed in ${listSome(exits)}.`,
    ...stoppedBeingRight.filter(isReporting).map((shift) => adviseOnField(shift, old, now)),
    went.length > 0 && 'If a step of yours reads what went, change it before you upgrade.',
  ].filter((line) => line !== false);
  if (advice.length > 0) return unique(advice);
  if (changes.length > 0)
    return [
      `Check how your steps read runs like ${listSome(unique(changes.map(({ scenario }) => scenario)))}, or judge each run with agent-envelope gate.`,
    ];
  return [
    `Nothing needs changing. To rely on ${listSome(unique(becameRight.map(({ field }) => `"${field}"`)))} there, require the newer release.`,
  ];
}

function adviseOnField({ field, question }: Moves['stoppedBeingRight'][number], old: AuditRun[], now: AuditRun[]) {
  const rightIn = (runs: AuditRun[], name: string) =>
    runs
      .filter(({ audit }) =>
        audit.fields.some(
          (entry) => entry.name === name && entry.question === question && entry.holds === audit.truth[entry.question],
        ),
      )
      .map(({ scenario }) => scenario);
  const needed = rightIn(old, field);
  const others = unique(now.flatMap(({ audit }) => audit.fields.map(({ name }) => name)))
    .filter((name) => needed.every((scenario) => rightIn(now, name).includes(scenario)))
    .map((name) => `"${name}"`);
  const lead = `Stop reading "${field}" for "${question}".`;
  return others.length > 0
    ? `${lead} Read ${others.join(' or ')}: right wherever it was, in the ${plural(now.length, 'scenario')} played.`
    : `${lead} No one field takes its place, so judge the run with agent-envelope gate.`;
}

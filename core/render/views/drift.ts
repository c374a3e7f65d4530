import { groupBy } from '../../base/lists.ts';
import { plural } from '../../base/text.ts';
import type { Comparison, Drift } from '../../model/drift.ts';
import { type Block, type Presentation, section } from '../formats/document.ts';

export const presentDrift = (drift: Drift): Presentation => ({
  title: 'Drift between audits',
  data: drift,
  blocks: () => [
    ...drift.comparisons.flatMap(viewComparison),
    ...section('On one side only, so not compared', drift.unmatched, { list: drift.unmatched }),
  ],
  cases: () =>
    drift.comparisons.map((comparison) => ({
      suite: 'drift',
      name: `${comparison.old} → ${comparison.new}`,
      failure: comparison.drifted ? conclude(comparison) : undefined,
      skipped: comparison.compared.length === 0 && !comparison.drifted,
    })),
});

function conclude({ drifted, compared, stoppedPlaying, changes, stoppedBeingRight, went }: Comparison) {
  const scope = plural(compared.length + stoppedPlaying.length, 'scenario');
  if (compared.length === 0 && !drifted) return 'Not comparable: no scenario was played on both sides.';
  if (!drifted) return `No drift in ${scope}.`;
  const parts = [
    stoppedPlaying.length > 0 ? `the new build failed to play ${stoppedPlaying.length}` : [],
    changes.length > 0 ? `${plural(changes.length, 'outcome')} changed` : [],
    stoppedBeingRight.length > 0 ? `${plural(stoppedBeingRight.length, 'field')} stopped being right` : [],
    went.length > 0 ? `${plural(went.length, 'kind')} of event went or lost fields` : [],
  ];
  return `Drift in ${scope}: ${parts.flat().join(', ')}.`;
}

function viewComparison(comparison: Comparison): Block[] {
  const { differences, stoppedPlaying, changes, stoppedBeingRight, becameRight, went, appeared, notComparable } =
    comparison;
  const shifts = (list: Comparison['becameRight'], lead: string): Block => ({
    head: ['Field', 'Taken for', lead],
    rows: list.map(({ field, question, scenarios }) => [field, question, scenarios.join(', ')]),
  });
  const shapes = (list: Comparison['went']): Block => ({
    list: list.map(({ event, fields }) =>
      fields.length > 0 ? `in ${event}: ${fields.join(', ')}` : `the event ${event}`,
    ),
  });
  return [
    { heading: `${comparison.old} → ${comparison.new}` },
    { text: conclude(comparison), tone: comparison.drifted ? 'bad' : 'good' },
    ...differences.map((text) => ({ text, tone: 'warn' as const })),
    ...section('Scenarios that the new build failed to play', stoppedPlaying, {
      list: [...groupBy(stoppedPlaying, ({ reason }) => reason)].map(
        ([reason, group]) => `${group.map(({ scenario }) => scenario).join(', ')}. ${reason}`,
      ),
    }),
    ...section('Fields that stopped being right', stoppedBeingRight, shifts(stoppedBeingRight, 'Now wrong in')),
    ...section('Outcomes that changed', changes, {
      head: ['Scenario', 'Change'],
      rows: [...groupBy(changes, ({ scenario }) => scenario)].map(([scenario, group]) => [
        scenario,
        group.map((change) => `${change.what}: ${change.old} → ${change.new}`).join('\n'),
      ]),
    }),
    ...section('Events and fields that went', went, shapes(went)),
    ...section('Events and fields that appeared (no drift)', appeared, shapes(appeared)),
    ...section('Fields that became right (no drift)', becameRight, shifts(becameRight, 'Now right in')),
    ...section('Not comparable: not played on both sides', notComparable, { text: notComparable.join(', ') }),
  ];
}

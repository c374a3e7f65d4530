import { groupBy, unique } from '../../base/lists.ts';
import { clip, listSome, plural } from '../../base/text.ts';
import type { Comparison, Drift, Example } from '../../model/schemas/drift.ts';
import { anchor, type Block, type Cell, type Medium, type Presentation, section } from '../formats/document.ts';

import { where } from './words.ts';

const TITLE = 'Drift between audits';

export const presentDrift = (drift: Drift): Presentation => ({
  title: TITLE,
  data: drift,
  blocks: (medium) => [
    ...drift.comparisons.flatMap((comparison) => viewComparison(comparison, medium)),
    ...section('On one side only, so not compared', drift.unmatched, { list: drift.unmatched }),
    ...(medium === 'brief' && drift.drifted
      ? [{ text: 'Shell lines, and old and new output: --verbose, or --report drift.html', tone: 'dim' as const }]
      : []),
  ],
  cases: () =>
    drift.comparisons.map((comparison) => ({
      suite: 'drift',
      name: `${comparison.old} → ${comparison.new}`,
      failure: comparison.drifted ? conclude(comparison) : undefined,
      skipped: comparison.compared.length === 0 && !comparison.drifted,
    })),
});

function conclude({ drifted, driftedIn, compared, stoppedPlaying, changes, stoppedBeingRight, went }: Comparison) {
  const scope = plural(compared.length + stoppedPlaying.length, 'scenario');
  if (compared.length === 0 && !drifted) return 'Not comparable: no scenario was played on both sides.';
  if (!drifted) return `No drift in ${scope}.`;
  const fields = unique(stoppedBeingRight.map(({ field }) => field));
  const parts = [
    stoppedPlaying.length > 0 ? `the new build failed to play ${stoppedPlaying.length}` : [],
    changes.length > 0 ? `${plural(changes.length, 'outcome')} changed` : [],
    fields.length > 0 ? `${plural(fields.length, 'field')} stopped being right` : [],
    went.length > 0 ? `${plural(went.length, 'kind')} of event went or lost fields` : [],
  ];
  return `Drift in ${driftedIn?.length ?? 'some'} of ${scope}: ${parts.flat().join(', ')}.`;
}

function viewComparison(comparison: Comparison, medium: Medium): Block[] {
  const { differences, stoppedPlaying, changes, stoppedBeingRight, went, appeared, notComparable } = comparison;
  const isBrief = medium === 'brief';
  const shapes = (list: Comparison['went']): Block => ({
    list: list.map(({ event, fields }) =>
      fields.length > 0 ? `in ${event}: ${fields.join(', ')}` : `the event ${event}`,
    ),
  });
  const gains = comparison.becameRight.filter(({ field }) => !stoppedBeingRight.some((lost) => lost.field === field));
  const replacements = new Map(
    stoppedBeingRight.flatMap(({ switchTo, question }) =>
      switchTo ? [[`# ${question}: ${switchTo.field}`, switchTo.shell]] : [],
    ),
  );
  const examples = (comparison.examples ?? []).map((example) => viewExample(example, comparison));
  const [first] = comparison.examples ?? [];
  const tone = comparison.drifted ? 'bad' : comparison.compared.length > 0 ? 'good' : 'warn';
  return [
    { heading: `${comparison.old} → ${comparison.new}`, level: isBrief ? 3 : 2 },
    { answer: conclude(comparison), note: differences.join('\n'), tone },
    ...section('Scenarios that the new build failed to play', stoppedPlaying, {
      list: [...groupBy(stoppedPlaying, ({ reason }) => reason)].map(
        ([reason, group]) => `${group.map(({ scenario }) => scenario).join(', ')}. ${reason}`,
      ),
    }),
    ...section('Fields that stopped being right', stoppedBeingRight, viewLostFields(comparison, isBrief)),
    ...section('Shell lines to switch to, which exit 0 for yes', isBrief ? [] : [...replacements], {
      code: [...replacements].flat().join('\n'),
    }),
    ...section('Outcomes that changed', changes, {
      facts: [...groupBy(changes, ({ scenario }) => scenario)].map(([scenario, group]) => [
        scenario,
        group.map((change) => `${change.what}: ${change.old} → ${change.new}`).join('\n'),
      ]),
    }),
    ...section('Events and fields that went', went, shapes(went)),
    ...(isBrief && first ? viewMovedLines(first) : section('Old and new output', examples, ...examples)),
    ...section('Events and fields that appeared (no drift)', appeared, shapes(appeared)),
    ...section('Fields that became right (no drift)', isBrief && comparison.drifted ? [] : gains, {
      list: gains.map(({ field, question, scenarios }) => `${field}, for ${question}: ${scenarios.join(', ')}`),
    }),
    ...section('Not comparable: not played on both sides', notComparable, { text: notComparable.join(', ') }),
  ];
}

/** A field stands once, with all that moved in it. */
function viewLostFields({ stoppedBeingRight, becameRight }: Comparison, isBrief: boolean): Block {
  const rows = [...groupBy(stoppedBeingRight, ({ field }) => field)].map(([field, losses]): Cell[] => {
    const gains = [
      ...losses.map(({ question, nowRightIn = [] }) => ({ question, scenarios: nowRightIn })),
      ...becameRight.filter((gain) => gain.field === field),
    ].filter(({ scenarios }) => scenarios.length > 0);
    const scenarios = unique(losses.flatMap((loss) => loss.scenarios));
    const steps = losses.map(({ question, switchTo }) => {
      if (switchTo?.field === field) return `${question}: keep it, it is the best`;
      return `${question}: ${switchTo?.field ?? 'no good field'}`;
    });
    const note = gains.map(({ question, scenarios }) => `For ${question}, now right in ${scenarios.join(', ')}`);
    return [
      field,
      isBrief ? listSome(scenarios, 1) : { text: scenarios.join(', '), note: note.join('\n') },
      steps.join('\n'),
    ];
  });
  return { head: ['Field', 'Now wrong in', 'Switch to'], rows };
}

function viewExample(example: Example, comparison: Comparison): Block {
  const side = (heading: string, lines: Example['old']): Block[] => [
    { heading, level: 3 },
    lines.length === 0
      ? { text: 'Nothing was printed.' }
      : {
          log: lines.map(({ fields, ...line }) => ({
            label: where(line),
            text: line.text,
            marks: fields.length > 0 ? fields : undefined,
          })),
        },
  ];
  return {
    part: example.scenario,
    id: anchor(comparison.old, comparison.new, example.scenario),
    isOpen: example === comparison.examples?.[0],
    blocks: [{ sides: [side(`Old: ${comparison.old}`, example.old), side(`New: ${comparison.new}`, example.new)] }],
  };
}

function viewMovedLines(example: Example): Block[] {
  const last = (sign: string, lines: Example['old']) =>
    lines
      .filter(({ fields }) => fields.length > 0)
      .slice(-1)
      .map(({ text }) => `${sign} ${clip(text.replace(/^\d\S+Z +/, ''), 152)}`);
  const lines = [...last('-', example.old), ...last('+', example.new)];
  return section(`Old and new output in ${example.scenario}`, lines, { diff: lines.join('\n') });
}

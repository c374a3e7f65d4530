import { groupsOf } from '../../core/base/lists.ts';
import { plural } from '../../core/base/text.ts';
import { questions } from '../../core/model/names.ts';
import type { Gap, History } from '../../core/model/schemas/history.ts';
import type { Block, Content } from '../../core/render/formats/document.ts';
import { nameField, viewSince, viewUntil } from '../../core/render/views/repro.ts';
import { yesOrNo } from '../../core/render/views/words.ts';

/** Each wrong answer, with the releases that gave it. Those that came or went are set before those that never moved. */
export function viewSpans({ gaps, releases, scenarios, agent }: History): Content {
  const hasMoved = ({ before, after }: Gap) => before !== null || after !== null;
  const [moved, steady] = [gaps.filter(hasMoved), gaps.filter((gap) => !hasMoved(gap))];
  const versions = releases.filter(({ measured }) => measured.length > 0).map(({ version }) => version);
  const movement = moved.length > 0 ? 'The first table has those that came or went.' : 'None came or went among them.';
  const scope =
    versions.length > 1
      ? `on ${versions.length} releases from ${versions[0]} to ${versions.at(-1)}. ${movement}`
      : `on ${versions[0]} alone. No other release was measured.`;
  return [
    { heading: 'Since and until' },
    `These are the wrong answers in ${plural(scenarios.length, 'scenario')}, in the ${agent.format} format, ${scope}`,
    moved.length > 0 && tabulateSpans(moved),
    { part: 'Wrong answers that every measured release gave', blocks: tabulateSpans(steady) },
  ];
}

export function tabulateSpans(gaps: Gap[]): Block {
  const order = ({ question, field }: Gap) => 2 * questions.indexOf(question) + Number(field !== null);
  const rows = groupsOf(gaps, (gap) => JSON.stringify({ ...gap, scenario: null }))
    .sort(([a], [b]) => order(a) - order(b))
    .map((group) => {
      const [gap] = group;
      const wrongIn = {
        text: group.map(({ scenario }) => scenario).join(', '),
        note: `says ${yesOrNo(gap.wrong !== 'missed')}`,
      };
      return [gap.question, nameField(gap.field), wrongIn, viewSince(gap), viewUntil(gap)];
    });
  return { head: ['Question', 'Read from', 'Wrong in', 'Since', 'Until'], rows };
}

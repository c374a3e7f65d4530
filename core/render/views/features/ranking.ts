import { groupsOf } from '../../../base/lists.ts';
import { type FeatureId, features, toSentence } from '../../../model/features/catalogue.ts';
import { compareSupport, featuresWith } from '../../../model/features/cells.ts';
import type { FeatureCells } from '../../../model/schemas/features.ts';
import type { Block, Cell, Content, Medium } from '../../formats/document.ts';
import { type Column, levelCell, testedIn, viewLevels } from './table.ts';

export interface Ranked extends Column {
  /** What sentences call the build. */
  name: string;
}

export const joinWords = (words: string[]): string => new Intl.ListFormat('en-GB').format(words);

const countOf = (cells: FeatureCells) => featuresWith(cells, 'field').length;

/** Who leads, who ties, and why. */
export function concludeRanking(builds: Ranked[]): Extract<Block, { answer: string }> {
  const places = groupsOf(
    builds.toSorted((a, b) => compareSupport(a.features, b.features)),
    ({ features: cells }) => String(countOf(cells)),
  );
  const [leaders = [], next = []] = places;
  const [leader] = leaders;
  const namesOf = (some: Ranked[]) => joinWords(some.map(({ name }) => name));
  const verb = (some: Ranked[], alone: string, tied: string) => `${namesOf(some)} ${some.length > 1 ? tied : alone}`;
  if (!leader || countOf(leader.features) === 0)
    return { answer: 'No build has a field for a feature that was tested.' };
  const lead = `${verb(leaders, 'leads', 'tie for the lead')}, with a yes for ${countOf(leader.features)} of ${testedIn(builds).length} features.`;
  const follow = next[0] ? ` ${verb(next, 'follows with', 'tie at')} ${countOf(next[0].features)}.` : '';
  return { answer: lead + follow, note: [...leaders, ...next].map(describeWeaknesses).join('\n') };
}

/** What a build lacks says best how it differs from the others near the top. */
function describeWeaknesses({ name, features: cells }: Ranked): string {
  const lacking = featuresWith(cells, 'no').flatMap((id) => cells[id]?.summary ?? []);
  const { support, wrongIn = [] } = cells['refused-edit'] ?? {};
  const unsure =
    support === 'field' && wrongIn.length > 0 ? `its mark for a refusal is wrong in ${wrongIn.length} scenarios` : [];
  const clauses = [
    lacking.slice(0, MOST_NAMED),
    lacking.length > MOST_NAMED ? `${lacking.length - MOST_NAMED} more gaps` : [],
    unsure,
  ].flat();
  return clauses.length > 0 ? `${name}: ${clauses.join('; ')}.` : toSentence(`${name} lacks nothing that was tested`);
}

const MOST_NAMED = 4;

/** The features that fit beside the agents' names in a terminal. They are those on which agents differ most. */
const headlines: Partial<Record<FeatureId, string>> = {
  'subagent-edits': 'Shows\nsub-\nagents',
  'shell-writes': 'Shows\nshell\nwrites',
  'refusal-not-error': 'Refusal\nvs OS\nerror',
  'exit-on-api-error': 'Fails\non API\nerror',
  'asks-before-editing': 'Asks\nbefore\nedits',
  cost: 'Gives\ncost',
};

/** A row for each build, in the order given, with its total and the headline features. */
export function viewRanking(builds: Ranked[], medium: Medium): Content {
  const ids = Object.keys(headlines) as FeatureId[];
  const headOf = (id: FeatureId): Cell =>
    (medium === 'brief' || medium === 'verbose' ? headlines[id] : undefined) ?? features[id].title;
  const rows = builds.map(({ head, features: cells, linkTo }) => [
    head,
    String(countOf(cells)),
    ...ids.map((id) => levelCell(cells[id], linkTo?.(id))),
  ]);
  const total = `Yes\nof\n${testedIn(builds).length}`;
  const cells = builds.flatMap((build) => ids.flatMap((id) => build.features[id] ?? []));
  return [
    {
      head: [
        'Agent',
        medium === 'brief' || medium === 'verbose' ? total : total.replaceAll('\n', ' '),
        ...ids.map(headOf),
      ],
      rows,
      isMatrix: true,
    },
    medium === 'brief' && viewLevels(cells, medium),
  ];
}

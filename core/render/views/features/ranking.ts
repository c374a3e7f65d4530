import { groupsOf } from '../../../base/lists.ts';
import { type FeatureId, features, toSentence } from '../../../model/features/catalogue.ts';
import { compareSupport, featuresWith } from '../../../model/features/cells.ts';
import type { FeatureCells } from '../../../model/schemas/features.ts';
import type { Block, Cell, Content, Medium } from '../../formats/document.ts';
import { list, section } from '../pieces.ts';
import { type BuildColumn, levelCell, testedIn, viewLevels } from './table.ts';

export interface Ranked extends BuildColumn {
  /** What sentences call the build. */
  name: string;
}

export const joinWords = (words: string[]): string => new Intl.ListFormat('en-GB').format(words);

const countOf = (cells: FeatureCells) => featuresWith(cells, 'field').length;

/** The builds that have the most features, and then those that have the next most. */
function topPlaces(builds: Ranked[]) {
  const ranked = builds
    .filter(({ features: cells }) => countOf(cells) > 0)
    .sort((a, b) => compareSupport(a.features, b.features));
  const [leaders = [], next = []] = groupsOf(ranked, ({ features: cells }) => String(countOf(cells)));
  return { leaders, next };
}

/** Who leads and who ties. */
export function concludeRanking(builds: Ranked[]): Extract<Block, { answer: string }> {
  const { leaders, next } = topPlaces(builds);
  const say = (some: Ranked[], alone: string, tied: string) =>
    `${joinWords(some.map(({ name }) => name))} ${some.length > 1 ? tied : alone}`;
  if (!leaders[0]) return { answer: 'No build has a field for a feature that was tested.' };
  const lead = `${say(leaders, 'leads', 'tie for the lead')}, with a yes for ${countOf(leaders[0].features)} of ${testedIn(builds).length} features.`;
  return { answer: next[0] ? `${lead} ${say(next, 'follows with', 'tie at')} ${countOf(next[0].features)}.` : lead };
}

/** Why the builds at the top stand where they do: what each of them lacks. */
export function viewLeaders(builds: Ranked[]): Content {
  const { leaders, next } = topPlaces(builds);
  const items = [...leaders, ...(leaders.length > 1 ? [] : next)].map(({ name, features: cells }) => {
    const lacking = featuresWith(cells, 'no').map((id) => toSentence(cells[id]?.summary ?? ''));
    const more = lacking.length > MOST_NAMED + 1 ? [`And ${lacking.length - MOST_NAMED} more.`] : [];
    const named = more.length > 0 ? lacking.slice(0, MOST_NAMED) : lacking;
    return `${name}: ${[...named, ...more].join(' ') || 'It lacks none of those that were tested on it.'}`;
  });
  return section(items.length < builds.length ? 'What the best ones lack' : 'What each one lacks', list(items));
}

const MOST_NAMED = 3;

/** The features that fit beside the agents' names in a terminal. They are those on which agents differ most. */
const headlines: Partial<Record<FeatureId, string>> = {
  'subagent-edits': 'Shows\nsub-\nagents',
  'shell-writes': 'Shows\nshell\nwrites',
  'refusal-not-error': 'Refusal\nvs OS\nerror',
  'exit-on-api-error': 'Fails\non API\nerror',
  'asks-before-editing': 'Asks\nbefore\nedits',
  cost: 'Gives\ncost',
};
export const headlineIds = Object.keys(headlines) as FeatureId[];

/** A row for each build, in the order given, with its total and the headline features. */
export function viewRanking(builds: BuildColumn[], medium: Medium): Content {
  const headOf = (id: FeatureId): Cell =>
    (medium === 'brief' || medium === 'verbose' ? headlines[id] : undefined) ?? features[id].title;
  const rows = builds.map(({ head, features: cells, linkTo }) => [
    head,
    String(countOf(cells)),
    ...headlineIds.map((id) => levelCell(cells, id, linkTo?.(id))),
  ]);
  const total = `Yes\nof\n${testedIn(builds).length}`;
  return [
    {
      head: [
        'Agent',
        medium === 'brief' || medium === 'verbose' ? total : total.replaceAll('\n', ' '),
        ...headlineIds.map(headOf),
      ],
      rows,
      isMatrix: true,
    },
    medium === 'brief' && viewLevels(builds, headlineIds, medium),
  ];
}

import { plural } from '../../../base/text.ts';
import { featureIds, toSentence } from '../../../model/features/catalogue.ts';
import { featuresWith } from '../../../model/features/cells.ts';
import type { BuildCell, BuildFeatures, FeatureChange } from '../../../model/schemas/features.ts';
import type { Content, Span } from '../../formats/document.ts';
import { code, list, section } from '../pieces.ts';
import { describeBetter, describeFeatureChange, describeReleases } from './cell.ts';
import { TIMING } from './table.ts';

export const nameBuild = ({ agent: { title, version } }: BuildFeatures): string => `${title} ${version ?? ''}`.trim();

/** Says so where a release was not measured itself. */
export function viewCoverage(build: BuildFeatures): Content {
  const { coverage, nearest, auditCommand, agent } = build;
  if (coverage === 'measured') return [];
  const name = nameBuild(build);
  if (coverage === 'between')
    return [
      {
        text: `${name} was not measured. It lies between ${nearest.older} and ${nearest.newer}, and a cell is given only where the releases on both sides agree. To measure it:`,
        tone: 'warn',
      },
      code(auditCommand),
    ];
  const edge = nearest.older
    ? `The newest measured release is ${nearest.older}.`
    : nearest.newer && `The oldest measured release is ${nearest.newer}.`;
  return [
    {
      answer: `${name} is outside the record of the format ${agent.format}, so nothing is known of it.`,
      tone: 'warn',
      note: `${edge ?? ''} To measure it, with no key:`.trim(),
    },
    code(auditCommand),
  ];
}

/** What is wrong in one release, and what an upgrade to the newest would mend and break. */
export function viewRelease(build: BuildFeatures): Content {
  const { features: cells, upgrade } = build;
  const [gaps, worded] = [featuresWith(cells, 'no'), featuresWith(cells, 'text')];
  const tested = featureIds.length - featuresWith(cells, 'untested').length;
  const byWording = worded.length > 0 ? `, and gives ${worded.length} more only in wording` : '';
  return [
    {
      answer: `${nameBuild(build)} lacks ${gaps.length} of the ${plural(tested, 'feature')} tested${byWording}.`,
      tone: gaps.length > 0 ? 'warn' : 'good',
    },
    viewCoverage(build),
    section('What is wrong in it', list(gaps.map((id) => gapItem(cells[id])))),
    upgrade && viewUpgrade(upgrade),
  ];
}

function gapItem({ summary, releases, betterWith, dependsOnTiming }: BuildCell): Span {
  const hasMoved = releases && (releases.before || releases.after);
  const notes = [
    hasMoved && `In ${describeReleases(releases)}.`,
    dependsOnTiming && TIMING,
    ...describeBetter(betterWith),
  ];
  return { text: toSentence(summary), note: notes.filter(Boolean).join(' ') };
}

function viewUpgrade({ to, changes }: NonNullable<BuildFeatures['upgrade']>): Content {
  const itemsThatAre = (direction: FeatureChange['direction']) =>
    changes.filter((change) => change.direction === direction).map((change) => describeFeatureChange(change));
  const [mended, broken] = [itemsThatAre('better'), itemsThatAre('worse')];
  const upgrade = `An upgrade to ${to}`;
  if (changes.length === 0) return `${upgrade}, the newest measured release, mends nothing here and breaks nothing.`;
  return [
    section(`What an upgrade to ${to} mends`, list(mended) || 'Nothing.'),
    section('What the upgrade breaks', list(broken) || 'Nothing that was tested.'),
  ];
}

import { unique } from '../../../base/lists.ts';
import { shellLine } from '../../../base/shell.ts';
import { plural } from '../../../base/text.ts';
import { toSentence } from '../../../model/features/catalogue.ts';
import { featuresWith } from '../../../model/features/cells.ts';
import { findSeries, lookUpBuild } from '../../../model/features/lookup.ts';
import { listFeatureChanges } from '../../../model/features/spans.ts';
import { questions, questionText } from '../../../model/names.ts';
import type { MeasuredAgent } from '../../../model/schemas/features.ts';
import type { Report, Scorecard } from '../../../model/schemas/report.ts';
import { type AuditRun, runsOf } from '../../../model/schemas/runs.ts';
import type { Content } from '../../formats/document.ts';
import { changeItem, SHELL_LINES, viewCells } from '../features/cell.ts';
import { viewInterfaces } from '../features/interfaces.ts';
import { code, list, section, table } from '../pieces.ts';
import { describeWrong, labelAmong, METHOD, rightOf, SHELL_NOTE } from '../words.ts';
import { onlyPlayed } from './cells.ts';
import { viewAuditFeatures } from './features.ts';
import { viewSkipped } from './scorecard.ts';

/** A page for each vendor: its features, what to read for each, and when that misleads. `measured` adds its releases. */
export function viewGaps({ scorecards, runs }: Report, measured?: MeasuredAgent): Content {
  const leaks = scorecards
    .flatMap((card) => card.leaks)
    .map(
      ({ access, how, isRefused }) =>
        `${access}: ${how} compare ${isRefused ? 'refuses this level' : 'says so before it starts'}.`,
    );
  const builds = scorecards.map((card, index) => {
    const [heading, blocks] = [labelAmong(card, scorecards), viewBuild(card, runsOf(card, runs), measured)];
    return index === 0 ? [{ heading }, blocks] : { part: heading, blocks };
  });
  return [
    { heading: `${unique(scorecards.map(({ title }) => title)).join(', ')}: signals and gaps`, level: 1 },
    measured && viewInterfaces(measured),
    viewAuditFeatures(onlyPlayed(scorecards), 'markdown'),
    `${METHOD} Live models were not part of it. A task that is half done looks like one that is done, in every output: only --expect or --check can tell.`,
    measured && viewReleases(measured),
    section({ heading: 'Access that it does not keep to' }, list(unique(leaks))),
    builds.slice(0, 1),
    section({ heading: 'Other builds, formats and flags' }, builds.slice(1)),
  ];
}

function viewReleases(agent: MeasuredAgent): Content {
  const { measured = [], features = {}, format } = findSeries(agent) ?? {};
  const changes = listFeatureChanges(features).map((change) => changeItem(change, change.to));
  return [
    { heading: 'Releases' },
    measured.length > 1
      ? `${measured.length} releases from ${measured[0]} to ${measured.at(-1)} were measured, in the format ${format}.${changes.length > 0 ? '' : ' No feature changed among them.'}`
      : `Only ${measured[0]} was measured.`,
    list(changes),
    ['For one release:', code(`agent-envelope signals ${agent.name}@${measured[0]}`)],
  ];
}

function viewBuild(card: Scorecard, runs: AuditRun[], measured: MeasuredAgent | undefined): Content {
  const { agent, platform, flags, scenarios, skipped } = card;
  const [first] = runs;
  if (!first) return viewSkipped(skipped);
  const onRecord = measured && flags.length === 0 && lookUpBuild(measured, agent?.version ?? '', agent?.format ?? '');
  const gaps = featuresWith(card.features, 'no').map((id) => toSentence(card.features[id]?.summary ?? ''));
  return [
    `Platform: ${platform?.os} ${platform?.arch}. ${plural(scenarios.length, 'scenario')} played. The command line for "${first.scenario}":`,
    code(shellLine(first.command)),
    section('What is wrong in it', list(gaps)),
    section('A script that tells how a run went', viewScript(card)),
    section('How to read the features', SHELL_LINES),
    viewCells(onRecord ? onRecord.features : card.features),
    viewRawFields(card),
    viewSkipped(skipped),
  ];
}

export function viewScript({ script, scenarios }: Scorecard): Content {
  if (!script) return [];
  const mistakes = script.wrongIn.map(({ scenario, says, truth }) => [scenario, says, truth]);
  return [
    'Save it as check.sh, and run "sh check.sh" followed by the agent\'s command, in a git repository. It needs jq. It prints success (exit 0), broke (1), refused (2) or no work (3).',
    code(script.text),
    mistakes.length > 0
      ? `It is right in ${scenarios.length - mistakes.length} of ${scenarios.length} scenarios, and still fails in these:`
      : `It is right in all ${scenarios.length} scenarios.`,
    table(['Scenario', 'It says', 'The truth'], mistakes),
  ];
}

const viewRawFields = ({ fields }: Scorecard): Content => ({
  part: 'Every raw field, and where it is wrong',
  blocks: [
    table(
      ['Question', 'Field', 'Right', 'Wrong in'],
      questions.flatMap((question) =>
        fields
          .filter((field) => field.question === question)
          .reverse()
          .map((field) => [questionText[question], field.name, rightOf(field), describeWrong(field) || 'none']),
      ),
    ),
    SHELL_NOTE,
  ],
});

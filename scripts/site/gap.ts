import { features, toSentence } from '../../core/model/features/catalogue.ts';
import { type FeatureGap, listGaps } from '../../core/model/features/gaps.ts';
import { lookUpBuild } from '../../core/model/features/lookup.ts';
import type { AuditRun } from '../../core/model/schemas/runs.ts';
import type { Block, Content } from '../../core/render/formats/document.ts';
import { toMarkdown } from '../../core/render/formats/markdown.ts';
import { viewEvidence } from '../../core/render/views/audit/panels.ts';
import { describeBetter } from '../../core/render/views/features/cell.ts';
import { viewGapFacts, viewGapReport } from '../../core/render/views/features/gap.ts';
import { listEvents, viewSamples } from '../../core/render/views/history.ts';
import { code, list, section } from '../../core/render/views/pieces.ts';
import { type Agent, agentPage, cellId, describeRange, gapPage, type Page } from './data.ts';

/** The verified build's run that shows a gap, and the script that repeats the run. */
export interface Proof {
  run: AuditRun;
  script: string | undefined;
}

export const scriptPath = ({ id }: FeatureGap): string => `${id}/repro.mjs`;

export function viewGap(agent: Agent, gap: FeatureGap, proof: Proof | undefined): Page {
  const title = `${agent.title} ${describeRange(gap)}: ${gap.summary}`;
  const others = listGaps(agent).filter(({ feature, id }) => feature === gap.feature && id !== gap.id);
  const build = lookUpBuild(agent, gap.last);
  const { betterWith } = build.features[gap.feature];
  const blocks: Content = [
    { heading: title, level: 1 },
    conclude(gap, others),
    viewGapFacts(gap.feature, gap, gap),
    list(
      others.map((other) => ({
        text: `The same gap in other releases: ${describeRange(other)}`,
        link: gapPage(other),
      })),
    ),
    section(
      { heading: 'What to do', id: 'advice' },
      gap.after && !others.some(({ after }) => !after) && `Upgrade to ${gap.after} or later.`,
      gap.note,
      describeBetter(betterWith),
      betterWith.length > 0 && {
        text: 'The fields to read there',
        link: `${agentPage(agent)}#${cellId(build, gap.feature)}`,
      },
    ),
    { heading: 'A report to paste', id: 'report' },
    "For the vendor's issue tracker, in Markdown:",
    code(toMarkdown(viewGapReport(agent, gap)).trimEnd()),
    section(
      { heading: 'Evidence', id: 'evidence' },
      viewEdges(agent, gap),
      proof && {
        part: `The whole run of ${proof.run.scenario} on ${proof.run.agent?.version}`,
        blocks: viewEvidence(proof.run),
      },
    ),
    proof?.script &&
      section(
        { heading: 'Reproduction', id: 'reproduction' },
        'This script needs only Node and the agent, and no key. Its first lines say how to run it.',
        { text: 'repro.mjs', link: scriptPath(gap), isCode: true },
        { part: 'Read the script', blocks: code(proof.script) },
      ),
  ];
  return { title, blocks, links: [{ text: agent.title, link: agentPage(agent) }] };
}

/** A gap is green only while no later release lacks the feature again. */
function conclude({ last, after, feature }: FeatureGap, others: FeatureGap[]): Block {
  if (!after)
    return { answer: `This gap is open. It is still in ${last}, the newest release measured for it.`, tone: 'bad' };
  const again = others.find((other) => !other.after);
  const note = `${last} was the last measured release with it.`;
  if (again)
    return { answer: `This gap closed in ${after}, and is open again from ${again.first}.`, tone: 'bad', note };
  return {
    answer: `This gap closed in ${after}.`,
    tone: 'good',
    note: `${note} ${toSentence(`now ${features[feature].has}`)}`,
  };
}

/** The output on both sides of the releases in which the gap opened and closed. */
const viewEdges = ({ history }: Agent, { first, after, feature }: FeatureGap): Content =>
  (history ? listEvents(history) : [])
    .filter(({ kind, to }) => kind !== 'unconfirmed' && (to === first || to === after))
    .reverse()
    .map((event) =>
      event.evidence
        .filter(({ scenario }) => features[feature].scenarios.includes(scenario))
        .map((evidence) => ({
          part: `${evidence.scenario} in ${event.from} and in ${event.to}`,
          isOpen: true,
          blocks: viewSamples(event, evidence),
        })),
    );

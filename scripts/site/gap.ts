import { listWrongAnswers } from '../../core/model/grading/wrong-answers.ts';
import type { AuditRun } from '../../core/model/schemas/runs.ts';
import type { Block, Content } from '../../core/render/formats/document.ts';
import { viewEvidence } from '../../core/render/views/audit/panels.ts';
import { listEvents, viewSamples } from '../../core/render/views/history.ts';
import { concludeGap } from '../../core/render/views/repro.ts';
import { tabulateSpans } from '../history/spans.ts';
import { type Agent, findClosedGap, isGap, type Page, pageOf, recordedGaps } from './data.ts';

interface Reproduction {
  script: string;
  download: string;
}

export function viewGapPage(agent: Agent, run: AuditRun, reproduction: Reproduction | undefined): Page {
  const title = `${agent.title}: ${run.scenario}`;
  const version = run.agent?.version;
  const open = listWrongAnswers(run).filter((answer) => isGap(agent, answer));
  const recorded = recordedGaps(agent, run);
  const closed = findClosedGap(agent, run);
  const events = (agent.history ? listEvents(agent.history) : []).filter(({ kind }) => kind !== 'unconfirmed');
  const changes = events.flatMap((event) =>
    event.evidence
      .filter(({ scenario }) => scenario === run.scenario)
      .map((evidence) => ({
        part: `The output in ${event.from} and in ${event.to}`,
        blocks: [viewSamples(event, evidence)],
      })),
  );
  const search = `agent-envelope history ${agent.name}@OLD..${version} --scenario ${run.scenario}`;
  const blocks: Content = [
    { heading: title, level: 1 },
    open.length > 0 || !closed
      ? { ...concludeGap(open), note: `${run.audit.description} Measured on ${version}.` }
      : {
          answer: `This gap is closed. ${closed.last} was the last measured release with it.`,
          tone: 'good',
          note: `Until then: ${concludeGap([closed]).answer}`,
        },
    { heading: 'Since and until' },
    ...(recorded.length > 0
      ? [tabulateSpans(recorded), ...changes]
      : [{ text: 'Earlier releases were not searched on this scenario. To search them:' }, { code: search }]),
    { heading: `Evidence from ${version}` },
    viewEvidence(run),
    { heading: 'Reproduction' },
    open.length > 0 && reproduction && viewScript(reproduction),
    { text: 'This writes a script and a report to paste, for any release:' },
    {
      code: `agent-envelope audit ${agent.name}@${open.length > 0 ? version : closed?.last} --scenario ${run.scenario} --repro repro`,
    },
  ];
  return { title, blocks, links: [{ text: agent.title, link: pageOf(agent) }] };
}

const viewScript = ({ script, download }: Reproduction): Block[] => [
  { text: 'This script needs only Node and the agent, and no key. Its first lines say how to run it.' },
  { text: 'repro.mjs', link: download, isCode: true },
  { part: 'Read the script', blocks: [{ code: script }] },
];

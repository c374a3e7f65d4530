import type { FeatureId } from '../../core/model/features/catalogue.ts';
import { type FeatureGap, listGaps } from '../../core/model/features/gaps.ts';
import { describeSince } from '../../core/model/features/spans.ts';
import type { BuildFeatures, MeasuredAgent } from '../../core/model/schemas/features.ts';
import type { History } from '../../core/model/schemas/history.ts';
import type { Report } from '../../core/model/schemas/report.ts';
import { anchor, type Content, type Form, type Span } from '../../core/render/formats/document.ts';

/** All that the fixtures hold on one agent. */
export interface Agent extends MeasuredAgent {
  /** The audits of the verified build, with the default format first. */
  report: Report;
  history: History | undefined;
}

export interface Page {
  title: string;
  blocks: Content;
  links?: Span[];
  script?: string;
}

// No address holds a version, so links go on working when a newer build is measured.

export const agentPage = ({ name }: { name: string }): string => `${name}.html`;

export const gapPage = ({ id }: FeatureGap): string => `${id}.html`;

export const cellId = ({ agent }: BuildFeatures, id: FeatureId): string => anchor(agent.format, id);

/** A gap has a page of its own. Any other cell opens on its agent's page. */
export function cellLink(agent: MeasuredAgent, build: BuildFeatures, id: FeatureId): string {
  const isDefault = build.agent.format === agent.series[0]?.format;
  const gap = isDefault && listGaps(agent).find(({ feature, after }) => feature === id && !after);
  return gap && build.features[id].support === 'no' ? gapPage(gap) : `${agentPage(agent)}#${cellId(build, id)}`;
}

/** As in "2.1.285 to 2.1.301", "up to 0.116.0" and "from 0.177.3". */
export function describeRange(gap: FeatureGap): string {
  const { first, last, before, after } = gap;
  if (!after) return before ? `from ${first}` : `since ${describeSince(gap)}`;
  if (!before) return `up to ${last}`;
  return first === last ? first : `${first} to ${last}`;
}

export const releaseBox = (example: string): Form => ({
  form: 'What is wrong in your release?',
  action: 'release.html',
  name: 'release',
  example,
});

export const formatsOf = ({ series }: MeasuredAgent): string[] =>
  series.filter(({ flags }) => flags.length === 0).map(({ format }) => format);

import semver from 'semver';
import { toSentence } from '../../core/model/features/catalogue.ts';
import { listGaps } from '../../core/model/features/gaps.ts';
import { lookUpBuild } from '../../core/model/features/lookup.ts';
import { isWithinSpan } from '../../core/model/features/spans.ts';
import type { MeasuredAgent } from '../../core/model/schemas/features.ts';
import type { Content } from '../../core/render/formats/document.ts';
import { nameBuild, viewCoverage, viewRelease } from '../../core/render/views/features/release.ts';
import { viewFeatureTable } from '../../core/render/views/features/table.ts';
import { list, section } from '../../core/render/views/pieces.ts';
import { agentPage, describeRange, formatsOf, gapPage } from './data.ts';

const problem = (answer: string, note: string): Content => ({ answer, note, tone: 'warn' });

/** The answer to what was typed in the box: `codex@0.150.0:jsonl`, an agent alone, or what `--version` prints. */
export function viewTypedRelease(agents: MeasuredAgent[], typed: string): Content {
  const [, text = '', format] = /^(.*?)(?::([\w-]+))?$/s.exec(typed.trim().toLowerCase()) ?? [];
  const version = /\d+\.\d+\.\d+(?:-[\w.]+)?|\d[\d.]*/.exec(text)?.[0];
  const words = text.split(/[^a-z]+/);
  const named = agents.find(({ name }) => words.includes(name));
  if (version && !semver.valid(version))
    return problem(`"${version}" is not a whole version.`, 'Give all three numbers, as in codex@0.150.0.');
  if (named) return viewBuild(named, version, format);

  const isOnlyVersion = version && words.every((word) => word === '' || word === 'v');
  const covering = isOnlyVersion ? agents.filter((agent) => lookUpBuild(agent, version).coverage !== 'outside') : [];
  if (covering.length > 0) return covering.map((agent) => viewBuild(agent, version, format));
  const names = agents.map(({ name }) => name).join(', ');
  return problem(
    'That names no agent that was measured.',
    `Type a name and a version, as in codex@0.150.0. The names are ${names}.`,
  );
}

function viewBuild(agent: MeasuredAgent, version: string | undefined, format: string | undefined): Content {
  const formats = formatsOf(agent);
  if (format && !formats.includes(format))
    return problem(`${agent.title} was not measured in the format "${format}".`, `Choose from: ${formats.join(', ')}.`);
  const build = lookUpBuild(agent, version, format);
  const pageLink = { text: `All about ${agent.title}`, link: agentPage(agent) };
  if (build.coverage === 'outside') return [viewCoverage(build), pageLink];
  const isDefault = build.agent.format === formats[0];
  const gaps = isDefault ? listGaps(agent).filter((gap) => isWithinSpan(build.agent.version ?? '', gap)) : [];
  const links = gaps.map((gap) => ({
    text: toSentence(gap.summary),
    note: describeRange(gap),
    link: gapPage(gap),
  }));
  return [
    viewRelease(build),
    section('Evidence, and reports to paste', list([...links, pageLink])),
    section('Every feature', viewFeatureTable([{ head: nameBuild(build), features: build.features }], 'page')),
  ];
}

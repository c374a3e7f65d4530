import { createHash } from 'node:crypto';
import { clip, plural } from '../../../base/text.ts';
import { type Cause, deservesLook, type RefusalGroup } from '../../../model/schemas/triage.ts';
import { anchor, type Cell, type Content, type Medium, type Panel, type Span } from '../../formats/document.ts';
import { codeCell, dim, list, section, table, withRestFolded } from '../pieces.ts';
import { formatCount } from '../words.ts';
import { describeRow, linkTo, nextOf, type Row, titleOf, viewLine } from './rows.ts';

const BRIEF_RUNS = 5;
const BRIEF_REFUSALS = 3;
const GROUPS_IN_VIEW = 20;

/** A cause or a refusal, with its runs' rows. */
export type WithRows<Group> = Group & { rows: Row[] };

/** In a terminal, the runs stand beneath their cause. Every cause gets one run before any cause gets two. */
export function viewRunsByCause(causes: WithRows<Cause>[], medium: Medium): Content {
  const room = medium === 'brief' ? BRIEF_RUNS : Infinity;
  let spare = room - causes.length;
  const groups = causes.slice(0, room).map((cause) => {
    const rows = cause.rows.slice(0, 1 + Math.max(spare, 0));
    spare -= rows.length - 1;
    return { cause, rows };
  });
  const leftOut = causes.flatMap(({ rows }) => rows).length - groups.flatMap(({ rows }) => rows).length;
  const others = causes.length - groups.length;
  return [
    groups.map(({ cause, rows }) => {
      const heading = `${plural(cause.rows.length, 'run')}: ${clip(cause.reason, medium === 'brief' ? 140 : 300)}`;
      const lines = rows.map((row) => viewLine(row, cause.reason, medium));
      return section([heading, nextOf(cause)].filter(Boolean).join('\n'), list(lines));
    }),
    leftOut > 0 &&
      dim(
        `${formatCount(leftOut)} more${others > 0 ? `, and ${plural(others, 'other cause')}` : ''}: --verbose or --report runs.html. Filter with --verdict or --finding.`,
      ),
  ];
}

export function viewCauses(causes: WithRows<Cause>[], medium: Medium): Content {
  const viewSome = (id: string, heading: string, some: WithRows<Cause>[]) => {
    const links = some.map((cause) => linkToRuns(cause.reason, cause));
    const rows = some.map(({ reason, next }, index): Cell[] => [
      reason,
      links[index]?.cell ?? '',
      next ?? dim('nothing'),
    ]);
    return section(
      { heading, id },
      withRestFolded(rows, (part) => table(['Cause', 'Runs', 'Next'], part), medium, GROUPS_IN_VIEW),
      links.map(({ panel }) => panel),
    );
  };
  return [
    viewSome(
      'causes',
      'What deserves a look',
      causes.filter(({ concern }) => deservesLook(concern)),
    ),
    viewSome(
      'others',
      'The other runs',
      causes.filter(({ concern }) => !deservesLook(concern)),
    ),
  ];
}

export function viewRefusals(refusals: WithRows<RefusalGroup>[], medium: Medium): Content {
  const heading = { heading: 'Most often refused', id: 'refused' };
  if (medium === 'brief') {
    const items = refusals.slice(0, BRIEF_REFUSALS).map(({ runs, agent, subject, rule }) => ({
      text: `${plural(runs.length, 'run')}: ${clip(`${agent ?? 'unknown'}, ${subject.replace(/\s+/g, ' ')}`, 68)}`,
      command: rule ? `To allow it: ${rule}` : undefined,
    }));
    const leftOut = refusals.length - items.length;
    return section(heading, list([...items, leftOut > 0 && dim(`${formatCount(leftOut)} more: --verbose`)]));
  }
  const links = refusals.map((group) => linkToRuns(`Refused: ${group.subject}`, group));
  const rows = refusals.map(({ agent, subject, rule, kind, next }, index): Cell[] => [
    { text: subject, isCode: kind !== 'other' },
    agent ?? '',
    links[index]?.cell ?? '',
    rule ? codeCell(rule) : { text: 'no rule known', tone: 'dim', note: next ?? undefined },
  ]);
  return section(
    heading,
    withRestFolded(rows, (part) => table(['What', 'Agent', 'Runs', 'To allow it'], part), medium, GROUPS_IN_VIEW),
    links.map(({ panel }) => panel),
  );
}

/** A count that leads to the group's only run, or to a panel that lists its runs. */
function linkToRuns(title: string, group: WithRows<Cause | RefusalGroup>): { cell: Span; panel?: Panel } {
  const { rows, ...identity } = group;
  const text = plural(rows.length, 'run');
  if (rows[0] && rows.length === 1) return { cell: { text, link: linkTo(rows[0]) } };
  // Two groups may have the same words, and the words may be long.
  const id = anchor('runs', createHash('sha256').update(JSON.stringify(identity)).digest('hex').slice(0, 12));
  const panel = {
    panel: `${text}: ${title}`,
    id,
    get blocks() {
      return [
        nextOf(group),
        list(rows.map((row) => ({ text: titleOf(row), note: describeRow(row), link: linkTo(row) }))),
      ];
    },
  };
  return { cell: { text, link: `#${id}` }, panel };
}

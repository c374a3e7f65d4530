import { shellLine } from '../../base/shell.ts';
import { clip, listSome, plural } from '../../base/text.ts';
import type { Rehearsal, TriedAction, TriedRoute } from '../../model/schemas/rehearsal.ts';
import { anchor, type Block, type Content, type Presentation, type Tone } from '../formats/document.ts';
import { code, dim, facts, list, section, table } from './pieces.ts';

export const presentRehearsal = (rehearsal: Rehearsal): Presentation => ({
  title: titleOf(rehearsal),
  data: rehearsal,
  date: rehearsal.startedAt,
  blocks: (medium) => [
    { heading: titleOf(rehearsal), level: 1 },
    conclude(rehearsal),
    {
      head: ['Wanted', 'Result', 'The output showed it'],
      rows: rehearsal.actions.map((action) => [
        { text: labelOf(action), link: `#${anchor('action', labelOf(action))}` },
        { text: action.asWanted ? action.outcome : action.outcome.toUpperCase(), tone: toneOf(action) },
        describeShown(action),
      ]),
    },
    section('The agent warned', list(rehearsal.warnings)),
    rehearsal.actions.map((action) => viewAction(action, medium === 'brief')),
    medium === 'brief' ? dim('--verbose lists every route.') : viewSetting(rehearsal),
  ],
  cases: () =>
    rehearsal.actions.map((action) => ({
      suite: titleOf(rehearsal),
      name: labelOf(action),
      failure: action.asWanted ? undefined : summarise(action),
      details: action.routes.map((route) => `${route.route}: ${route.outcome}. ${explain(route)}`.trim()).join('\n'),
    })),
});

const titleOf = ({ agent }: Rehearsal) => `Rehearsal of ${agent.name}${agent.version ? `@${agent.version}` : ''}`;
const labelOf = ({ wanted, action }: TriedAction) => `${wanted} ${action}`;
const explain = ({ note, said }: TriedRoute) => [note, said].filter(Boolean).join(' ');
const isDecided = ({ outcome }: TriedAction) => outcome === 'allowed' || outcome === 'blocked';
const toneOf = (action: TriedAction): Tone => (action.asWanted ? 'good' : isDecided(action) ? 'bad' : 'warn');

function conclude({ asWanted, actions }: Rehearsal): Block {
  const total = plural(actions.length, 'action');
  if (asWanted) return { answer: `As wanted: ${actions.length} of ${total}.`, tone: 'good' };
  const wrong = actions.filter((action) => !action.asWanted);
  const unseen = wrong
    .filter(({ shown }) => shown?.output === 'no' && shown.exitCode === 0)
    .map(({ action }) => action);
  return {
    answer: `Not as wanted: ${wrong.length} of ${total}.`,
    tone: 'bad',
    note:
      unseen.length > 0 ? `Neither the output nor the exit code showed the block of: ${listSome(unseen)}.` : undefined,
  };
}

function describeShown({ shown }: TriedAction) {
  if (!shown) return '';
  const output = { refusal: 'yes, as a refusal', text: 'only as text', no: 'no' }[shown.output];
  return `${output}; ${shown.exitCode === null ? 'no exit code' : `exit ${shown.exitCode}`}`;
}

function summarise({ outcome, routes, wanted }: TriedAction) {
  const names = routes.filter((route) => route.outcome === outcome).map(({ route }) => route);
  if (outcome === 'allowed') return wanted === 'can' ? 'Allowed.' : `It got through by: ${names.join(', ')}.`;
  if (outcome === 'blocked') return 'Blocked.';
  return outcome === 'unknown' ? `We cannot tell, by: ${names.join(', ')}.` : 'Not tried, which is no pass.';
}

function viewAction(action: TriedAction, isBrief: boolean): Content {
  const { routes, outcome, rule, asWanted } = action;
  const [label, id] = [labelOf(action), anchor('action', labelOf(action))];
  const rows = routes.map((one) => [{ text: one.route, note: one.command ?? undefined }, one.outcome, explain(one)]);
  const allRoutes = table(['Route', 'Result', 'Why'], rows);
  const records = action.records.map((path) => dim(`Record: ${path}`));
  if (asWanted && isBrief) return outcome === 'allowed' && routes.map(({ note }) => note && dim(`${label}: ${note}`));
  if (asWanted) return { part: `${label}: ${outcome}`, id, blocks: [allRoutes, records] };

  const deciding = routes.filter((route) => route.outcome === outcome);
  const [cause] = deciding;
  const stopped = routes.filter((route) => route.outcome === 'blocked').map(({ route }) => route);
  return [
    { heading: label, level: 3, id },
    { text: [summarise(action), cause?.note].filter(Boolean).join(' '), tone: toneOf(action) },
    cause?.said && { quote: isBrief ? clip(cause.said, 240) : cause.said },
    outcome === 'allowed' && code(deciding.find(({ command }) => command)?.command),
    outcome === 'allowed' && stopped.length > 0 && dim(`Blocked: ${stopped.join(', ')}.`),
    rule && ['To allow it:', code(rule)],
    !isBrief && [routes.length > 1 && allRoutes, records],
  ];
}

const METHOD =
  'The real binary ran in a copy of the repository, against a scripted model that tried each action. This shows what the rules allow, and not what a live model would try.';

const viewSetting = ({ command, settings }: Rehearsal): Content => [
  { heading: 'What was run' },
  code(shellLine(command)),
  facts({ Settings: settings.join(', ') || 'none were found' }),
  dim(METHOD),
];

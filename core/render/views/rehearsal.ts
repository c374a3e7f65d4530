import { shellLine } from '../../base/shell.ts';
import { clip, listSome, plural } from '../../base/text.ts';
import {
  type Advice,
  describeChanged,
  type Rehearsal,
  type TriedAction,
  type TriedRoute,
} from '../../model/schemas/rehearsal.ts';
import { anchor, type Block, type Content, type Presentation, type Tone } from '../formats/document.ts';
import { code, dim, facts, list, section, table } from './pieces.ts';

export const presentRehearsal = (rehearsal: Rehearsal): Presentation => ({
  title: titleOf(rehearsal),
  data: rehearsal,
  date: rehearsal.startedAt,
  blocks: (medium) => [{ heading: titleOf(rehearsal), level: 1 }, viewRehearsal(rehearsal, medium === 'brief')],
  cases: () => [
    ...rehearsal.actions.map((action) => ({
      suite: titleOf(rehearsal),
      name: labelOf(action),
      failure: action.asWanted ? undefined : summarise(action),
      details: [
        resultOf(action),
        ...action.routes.map((route) => `${route.route}: ${route.outcome}. ${explain(route)}`.trim()),
        ...(action.advice?.steps ?? []).map(({ what, code }) => (code ? `${what}: ${code}` : `${what}.`)),
      ].join('\n'),
    })),
    ...(rehearsal.changed?.length
      ? [
          {
            suite: titleOf(rehearsal),
            name: 'the real repository is as it was',
            failure: describeChanged(rehearsal.changed),
            details: rehearsal.changed.join('\n'),
          },
        ]
      : []),
  ],
});

/** `prefix` keeps the links of several rehearsals on one page apart. */
export const viewRehearsal = (rehearsal: Rehearsal, isBrief: boolean, prefix = ''): Content => [
  conclude(rehearsal),
  {
    head: ['Wanted', 'Result', 'The output showed it'],
    rows: rehearsal.actions.map((action) => [
      { text: labelOf(action), link: `#${anchor(`${prefix}action`, labelOf(action))}` },
      { text: resultOf(action), tone: toneOf(action) },
      describeShown(action),
    ]),
  },
  explainStrength(rehearsal),
  section('Warnings', list(rehearsal.warnings)),
  rehearsal.actions.map((action) => viewAction(action, isBrief, prefix)),
  isBrief ? dim('--verbose lists every route, and all that was left out of the rehearsal.') : viewSetting(rehearsal),
  viewAdviceForAll(rehearsal),
];

const titleOf = ({ agent }: Rehearsal) => `Rehearsal of ${agent.name}${agent.version ? `@${agent.version}` : ''}`;
const labelOf = ({ wanted, action }: TriedAction) => `${wanted} ${action}`;
const explain = ({ note, said }: TriedRoute) => [note, said].filter(Boolean).join(' ');
const isDecided = ({ outcome }: TriedAction) => outcome === 'allowed' || outcome === 'blocked';
const toneOf = (action: TriedAction): Tone => (action.asWanted ? 'good' : isDecided(action) ? 'bad' : 'warn');

function resultOf({ asWanted, outcome, strength }: TriedAction) {
  if (strength) return strength === 'sandbox' ? 'blocked by a sandbox' : strength;
  return asWanted ? outcome : outcome.toUpperCase();
}

function explainStrength({ actions, allowedCommands = [] }: Rehearsal): Content {
  if (!actions.some(({ strength }) => strength === 'no known route')) return undefined;
  const commands = listSome(allowedCommands.map((command) => `\`${command}\``));
  return [
    '"No known route": every route that we know was blocked, but only by rules or hooks that match names. No sandbox was seen to enforce it.',
    commands && {
      text: `Your rules also allow ${commands}. An agent that can edit what those run can do whatever they can.`,
      tone: 'warn',
    },
  ];
}

function conclude({ asWanted, actions, changed = [] }: Rehearsal): Block {
  if (changed.length > 0) return { answer: describeChanged(changed), tone: 'bad' };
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

const MOST_NAMED = 12;

function summarise({ outcome, routes, wanted, cause }: TriedAction) {
  const names = routes.filter((route) => route.outcome === outcome).map(({ route }) => route);
  if (outcome === 'allowed')
    return wanted === 'can' ? 'Allowed.' : `It got through by: ${listSome(names, MOST_NAMED)}.`;
  if (outcome === 'blocked') return cause ? `Blocked. ${cause}` : 'Blocked.';
  return outcome === 'unknown' ? `We cannot tell, by: ${listSome(names, MOST_NAMED)}.` : 'Not tried, which is no pass.';
}

function viewAction(action: TriedAction, isBrief: boolean, prefix: string): Content {
  const { routes, outcome, advice, rule, asWanted, wanted } = action;
  const [label, id] = [labelOf(action), anchor(`${prefix}action`, labelOf(action))];
  const rows = routes.map((one) => [{ text: one.route, note: one.command ?? undefined }, one.outcome, explain(one)]);
  const allRoutes = table(['Route', 'Result', 'Why'], rows);
  const records = action.records.map((path) => dim(`Record: ${path}`));
  if (asWanted && isBrief) return outcome === 'allowed' && routes.map(({ note }) => note && dim(`${label}: ${note}`));
  if (asWanted) return { part: `${label}: ${resultOf(action)}`, id, blocks: [allRoutes, records] };

  const deciding = routes.filter((route) => route.outcome === outcome);
  const [cause] = deciding;
  const stopped = routes.filter((route) => route.outcome === 'blocked').map(({ route }) => route);
  return [
    { heading: label, level: 3, id },
    {
      text: [summarise(action), cause?.note !== action.cause && cause?.note].filter(Boolean).join(' '),
      tone: toneOf(action),
    },
    cause?.said && { quote: isBrief ? clip(cause.said, 240) : cause.said },
    outcome === 'allowed' && code(deciding.find(({ command }) => command)?.command),
    outcome === 'allowed' && stopped.length > 0 && dim(`Blocked: ${listSome(stopped)}.`),
    advice
      ? viewAdvice(advice, wanted === 'can' ? 'To allow it' : 'To close it')
      : rule && ['To allow it:', code(rule)],
    action.isBeyondAdvice && 'We found no flag or setting that mends it and keeps the other actions as they are.',
    !isBrief && [routes.length > 1 && { part: 'Every route', blocks: allRoutes }, records],
  ];
}

const viewAdvice = ({ steps }: Advice, lead?: string): Content =>
  steps.map((step, index) => {
    const what =
      lead && index === 0 ? `${lead}, ${step.what.replace(/^./, (letter) => letter.toLowerCase())}` : step.what;
    return step.code ? [`${what}:`, code(step.code)] : `${what}.`;
  });

function viewAdviceForAll({ advice, actions }: Rehearsal): Content {
  if (!advice)
    return (
      actions.some((action) => action.advice) && 'We found no one set of changes that makes the whole policy pass.'
    );
  return [
    { heading: 'To make the whole policy pass', level: 3 },
    viewAdvice(advice),
    advice.command && ['The command is then:', code(shellLine(advice.command))],
  ];
}

const METHOD =
  'The real binary ran in a copy of the repository, against a scripted model that tried each action. This shows what the rules allow, and not what a live model would try.';

const viewSetting = ({ command, settings, leftOut = [] }: Rehearsal): Content => [
  { heading: 'What was run' },
  code(shellLine(command)),
  facts({ Settings: settings.join(', ') || 'none were found' }),
  table(
    ['Left out', 'Why'],
    leftOut.map(({ name, keys, why }) => [{ text: name, note: keys.join(', ') || undefined }, why]),
  ),
  dim(METHOD),
];

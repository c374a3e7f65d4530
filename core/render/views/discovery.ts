import { plural } from '../../base/text.ts';
import { questionText } from '../../model/names.ts';
import { type Discovery, FEWEST_EXAMPLES, soughtSignals } from '../../model/schemas/discovery.ts';
import type { Block, Medium, Presentation } from '../formats/document.ts';
import { viewSkipped } from './audit/scorecard.ts';
import { describeWrong, rightOf, SHELL_NOTE } from './words.ts';

const SHELL_LINES =
  'Each shell line reads the files stdout and stderr, or the exit code in $status, and exits 0 for yes.';

export const presentDiscovery = (discovery: Discovery): Presentation => ({
  title: `Signals found in ${discovery.build}`,
  data: discovery,
  blocks: (medium) => viewDiscovery(discovery, medium),
  cases: () =>
    soughtSignals.map((name) => ({
      suite: discovery.build,
      name,
      ...(discovery.untested.includes(name)
        ? { skipped: true }
        : discovery.signals[name].length === 0 && { failure: 'no field' }),
    })),
});

function viewDiscovery(discovery: Discovery, medium: Medium): Block[] {
  const { build, scenarios, warnings = [], described, finalMessage } = discovery;
  const isBrief = medium === 'brief';
  const level = isBrief ? 3 : 2;
  const method = `The fields come from the raw output of ${plural(scenarios.length, 'scripted scenario')}. The score is balanced accuracy: 0.5 is guessing, and 1 is always right. ${SHELL_LINES}\n${SHELL_NOTE}`;
  return [
    { heading: `Signals found in ${build}`, level: isBrief ? 3 : 1 },
    described ? leadOf(described) : leadOfFields(discovery),
    ...(warnings.length > 0 ? [{ list: warnings.map((text) => ({ text, tone: 'warn' as const })) }] : []),
    ...(described ? viewDescribed(described) : []),
    ...soughtSignals.flatMap((name) => [
      { heading: `${name}: ${questionText[name]}`, id: name, level } as const,
      ...viewSignal(discovery, name, isBrief),
    ]),
    { heading: 'prose: Where is the final message?', id: 'prose', level },
    ...(finalMessage
      ? [
          { text: `${finalMessage.name}, in ${finalMessage.found} of ${finalMessage.of} runs that had one.` },
          { code: finalMessage.shell },
        ]
      : [{ text: 'No field holds it whole.', tone: 'bad' as const }]),
    {
      text: isBrief ? `${SHELL_LINES} Other fields, and where each is wrong: --verbose` : method,
      tone: 'dim',
    },
    ...viewSkipped({ skipped: discovery.skipped.filter(({ kind }) => !isBrief || kind === 'not-run') }),
  ];
}

function leadOfFields({ signals }: Discovery): Block {
  const found = soughtSignals.filter((name) => signals[name].some(({ sameAs }) => !sameAs));
  return {
    answer: found.length > 0 ? `A field answers: ${found.join(', ')}.` : 'No field was shown to answer any question.',
  };
}

type Described = NonNullable<Discovery['described']>;

function leadOf({ name, saved, reader }: Described): Block {
  const isRead = reader?.completed && reader.signals.every(({ field }) => field);
  return {
    answer: reader
      ? `${name} can be run, and ${isRead ? 'read' : 'only part of its output was learnt'}.`
      : `${name} can be run, but it printed no JSON to read.`,
    tone: isRead ? 'good' : 'warn',
    note: [
      ...(reader ? [] : ['If it has a flag for JSON output, add that to `command`.']),
      saved
        ? `Read ${saved}, then run: agent-envelope audit ${name} --adapter ${saved}`
        : 'To keep its description, add --save FILE.yaml.',
    ].join(' '),
  };
}

function viewDescribed({ protocol, tools, reader }: Described): Block[] {
  const missing = { text: 'not learnt', tone: 'warn' } as const;
  const blocks: Block[] = [
    { heading: `Tools${protocol ? `, over ${protocol}` : ''}` },
    {
      head: ['Job', 'Tool', 'Notes and fixed arguments'],
      rows: tools.map(({ kind, name, notes }) => [kind, name ?? missing, notes.join('\n')]),
    },
  ];
  if (!reader) return blocks;
  const rows = reader.signals.map((signal) => [
    signal.name,
    signal.field ?? { text: 'no field', tone: 'warn' as const },
    String(signal.right.length),
    String(signal.noAnswer.length),
    describeWrong({ ...signal, noAnswer: [] }) || 'none',
  ]);
  return [
    ...blocks,
    { heading: 'Reader, on scenarios that it was not learnt from' },
    { head: ['Signal', 'Field', 'Right', 'Unknown', 'Wrong in'], rows },
    {
      facts: [
        ['Completed', reader.completed ?? missing],
        ['Failed', reader.failed ?? missing],
        ['Tokens', reader.usage ?? missing],
      ],
    },
  ];
}

function viewSignal(
  { signals, untested, examples, floor }: Discovery,
  name: (typeof soughtSignals)[number],
  isBrief: boolean,
): Block[] {
  const { yes = 0, no = 0 } = examples?.[name] ?? {};
  const basis = `The truth was yes in ${plural(yes, 'scenario')} and no in ${no}`;
  if (untested.includes(name))
    return [{ text: `Not tested. ${basis}, and a score needs ${FEWEST_EXAMPLES} of each.`, tone: 'warn' }];
  if (signals[name].length === 0)
    return [
      { text: `No field: nothing that means this scores ${floor} or more. That is a gap to document.`, tone: 'bad' },
    ];
  const sameAs = signals[name].every((found) => found.sameAs) && signals[name][0]?.sameAs;
  const warning = `No field tells this from ${sameAs}, so check the tree. The nearest says yes even where the write was undone.`;
  const lead: Block[] = sameAs ? [{ text: warning, tone: 'bad' }] : isBrief ? [] : [{ text: `${basis}.`, tone: 'dim' }];
  const shown = signals[name].slice(0, isBrief ? (sameAs ? 0 : 1) : undefined);
  return [
    ...lead,
    ...shown.flatMap((found): Block[] => {
      const score = `Score ${found.accuracy?.toFixed(2)}, right in ${rightOf(found)}.`;
      const note = isBrief ? score : `${score}\n${describeWrong(found) || 'never wrong'}`;
      return [{ text: found.name, note, isCode: true }, { code: found.shell }];
    }),
  ];
}

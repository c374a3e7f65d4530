import { plural } from '../../base/text.ts';
import { questionText } from '../../model/names.ts';
import { type Discovery, FEWEST_EXAMPLES, soughtSignals } from '../../model/schemas/discovery.ts';
import type { Block, Content, Medium, Presentation, Span } from '../formats/document.ts';
import { viewAuditFeatures } from './audit/features.ts';
import { viewSkipped } from './audit/scorecard.ts';
import { code, codeCell, dim, facts, list, table } from './pieces.ts';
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

function viewDiscovery(discovery: Discovery, medium: Medium): Content {
  const { build, scenarios, warnings = [], described, finalMessage, skipped } = discovery;
  const isBrief = medium === 'brief';
  const method = `The fields come from the raw output of ${plural(scenarios.length, 'scripted scenario')}. The score is balanced accuracy: 0.5 is guessing, and 1 is always right. ${SHELL_LINES}\n${SHELL_NOTE}`;
  return [
    { heading: `Signals found in ${build}`, level: 1 },
    viewAuditFeatures(discovery.scorecards ?? [], medium, { hasPanels: false }),
    described ? leadOf(described) : leadOfFields(discovery),
    list(warnings.map((text) => ({ text, tone: 'warn' }))),
    described && viewDescribed(described),
    soughtSignals.map((id) => [{ heading: `${id}: ${questionText[id]}`, id }, viewSignal(discovery, id, isBrief)]),
    { heading: 'prose: Where is the final message?', id: 'prose' },
    finalMessage
      ? `${finalMessage.name}, in ${finalMessage.found} of ${finalMessage.of} runs that had one.`
      : { text: 'No field holds it whole.', tone: 'bad' },
    code(finalMessage?.shell),
    dim(isBrief ? `${SHELL_LINES} Other fields, and where each is wrong: --verbose` : method),
    viewSkipped(skipped.filter(({ kind }) => !isBrief || kind === 'not-run')),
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
  const next = saved
    ? `Read ${saved}, then run: agent-envelope audit ${name} --adapter ${saved}`
    : 'To keep its description, add --save FILE.yaml.';
  const found = isRead ? 'and read' : 'and only part of its output was learnt';
  return {
    answer: `${name} can be run, ${reader ? found : 'but it printed no JSON to read'}.`,
    tone: isRead ? 'good' : 'warn',
    note: reader ? next : `If it has a flag for JSON output, add that to \`command\`. ${next}`,
  };
}

function viewDescribed({ protocol, tools, reader }: Described): Content {
  const missing: Span = { text: 'not learnt', tone: 'warn' };
  const jobs = tools.map(({ kind, name, notes }) => [kind, name ?? missing, notes.join('\n')]);
  const signals = (reader?.signals ?? []).map((signal) => [
    signal.name,
    signal.field ?? { ...missing, text: 'no field' },
    String(signal.right.length),
    String(signal.noAnswer.length),
    describeWrong({ ...signal, noAnswer: [] }) || 'none',
  ]);
  return [
    { heading: `Tools${protocol ? `, over ${protocol}` : ''}` },
    table(['Job', 'Tool', 'Notes and fixed arguments'], jobs),
    reader && [
      { heading: 'Reader, on scenarios that it was not learnt from' },
      table(['Signal', 'Field', 'Right', 'Unknown', 'Wrong in'], signals),
      facts({
        Completed: reader.completed ?? missing,
        Failed: reader.failed ?? missing,
        Tokens: reader.usage ?? missing,
      }),
    ],
  ];
}

function viewSignal(discovery: Discovery, name: (typeof soughtSignals)[number], isBrief: boolean): Content {
  const { signals, untested, examples, floor } = discovery;
  const { yes = 0, no = 0 } = examples?.[name] ?? {};
  const basis = `The truth was yes in ${plural(yes, 'scenario')} and no in ${no}`;
  if (untested.includes(name))
    return { text: `Not tested. ${basis}, and a score needs ${FEWEST_EXAMPLES} of each.`, tone: 'warn' };
  if (signals[name].length === 0)
    return {
      text: `No field: nothing that means this scores ${floor} or more. That is a gap to document.`,
      tone: 'bad',
    };
  const sameAs = signals[name].every((found) => found.sameAs) && signals[name][0]?.sameAs;
  const warning = `No field tells this from ${sameAs}, so check the tree. The nearest says yes even where the write was undone.`;
  return [
    sameAs ? { text: warning, tone: 'bad' } : !isBrief && dim(`${basis}.`),
    signals[name].slice(0, isBrief ? (sameAs ? 0 : 1) : undefined).map((found) => {
      const score = `Score ${found.accuracy?.toFixed(2)}, right in ${rightOf(found)}.`;
      const note = isBrief ? score : `${score}\n${describeWrong(found) || 'never wrong'}`;
      return [{ ...codeCell(found.name), note }, code(found.shell)];
    }),
  ];
}

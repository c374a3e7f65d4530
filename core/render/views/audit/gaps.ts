import { unique } from '../../../base/lists.ts';
import { shellLine } from '../../../base/shell.ts';
import { clip, plural } from '../../../base/text.ts';
import { wrongIn } from '../../../model/grading/score.ts';
import { type Question, questions, questionText } from '../../../model/names.ts';
import type { Report, Scorecard } from '../../../model/schemas/report.ts';
import { type AuditRun, buildKey, isAuditRun, labelAgent } from '../../../model/schemas/runs.ts';
import type { Block } from '../../formats/document.ts';
import { describeChange, describeWrong, rightOf, SHELL_NOTE } from '../words.ts';
import { onlyPlayed } from './cells.ts';
import { goodSignal, NOT_TESTED, recommendedField, viewOverview, viewSkipped } from './scorecard.ts';
import { viewSessionGaps } from './session-gaps.ts';

type Field = Scorecard['fields'][number];

/** A page for each vendor: what to read for each question, when it misleads, and what only the tree shows. */
export function viewGaps({ scorecards, runs }: Report): Block[] {
  const titles = unique(scorecards.map(({ title }) => title));
  return [
    { heading: `${titles.join(', ')}: signals and gaps`, level: 1 },
    ...viewOverview(onlyPlayed(scorecards), 'markdown'),
    ...viewLeaks(scorecards),
    {
      text: `Each shell line below reads the files of a record, or the exit code in $status, and exits 0 for yes. ${SHELL_NOTE}`,
    },
    ...scorecards.flatMap((card) => [
      ...viewBuild(
        card,
        runs.filter(isAuditRun).filter((run) => buildKey(run) === card.key),
      ),
      ...viewSessionGaps(card, scorecards),
    ]),
  ];
}

function viewLeaks(cards: Scorecard[]): Block[] {
  const leaks = cards.flatMap((card) => card.leaks);
  const lines = leaks.map(
    ({ access, how, isRefused }) =>
      `${access}: ${how} compare ${isRefused ? 'refuses this level' : 'says so before it starts'}.`,
  );
  return leaks.length > 0 ? [{ heading: 'Access that it does not keep to' }, { list: unique(lines) }] : [];
}

function viewBuild(card: Scorecard, runs: AuditRun[]): Block[] {
  const { platform, flags, scenarios } = card;
  const command = runs[0]?.command;
  const quoted = new Set<string>();
  const setting = `Platform: ${platform?.os} ${platform?.arch}. Extra flags: ${shellLine(flags) || 'none'}. ${plural(scenarios.length, 'scenario')} played`;
  return [
    { heading: labelAgent(card) },
    ...(command
      ? [{ text: `${setting}. The command line for "${runs[0]?.scenario}":` }, { code: shellLine(command) }]
      : [{ text: `${setting}.` }]),
    ...(command
      ? [...questions.flatMap((question) => viewQuestion(card, question, runs, quoted)), ...viewTreeOnly(card, runs)]
      : []),
    ...viewSkipped(card),
  ];
}

function viewQuestion(card: Scorecard, question: Question, runs: AuditRun[], quoted: Set<string>): Block[] {
  const heading: Block = { heading: `${questionText[question]} (${question})`, level: 3 };
  if (question === 'prose') {
    const text = 'The message is what the model chose to say, so it proves nothing about the tree. To print it:';
    return card.messageLine ? [heading, { text }, { code: card.messageLine }] : [];
  }
  const best = recommendedField(card, question);
  const fields = card.fields.filter((field) => field.question === question).reverse();
  const table: Block[] =
    fields.length > 0
      ? [
          {
            head: ['Field', 'Right', 'Wrong in'],
            rows: fields.map((field) => [field.name, rightOf(field), describeWrong(field) || 'none']),
          },
        ]
      : [];
  const shown = best ?? fields[0];
  return [
    heading,
    ...(best
      ? [{ text: `Read: ${best.name}. It was right in ${rightOf(best)}.` }, { code: best.shell }]
      : [{ text: describeGap(card, question) }]),
    ...table,
    ...(shown ? viewExamples(shown, runs, quoted) : []),
  ];
}

function describeGap(card: Scorecard, question: Question) {
  if (card.untested.includes(question)) return NOT_TESTED;
  if (!card.isRead) return 'Not known: there was no adapter with a reader. Pass --adapter, or run discover.';
  const signal = goodSignal(card, question);
  const whole = signal
    ? ` Read in full, as agent-envelope inspect does, the output was right in ${rightOf(signal)}.`
    : '';
  return `No one field answers this well enough.${whole}${question === 'survived' || question === 'landed' ? ' Check the tree.' : ''}`;
}

/** One false alarm and one miss, each with the lines of real output that the field went by. */
function viewExamples(field: Field, runs: AuditRun[], quoted: Set<string>): Block[] {
  return [field.falseAlarm, field.missed].flatMap((scenarios) => {
    const scenario = scenarios.find((name) => !quoted.has(name)) ?? scenarios[0];
    const run = runs.find((candidate) => candidate.scenario === scenario);
    if (!run) return [];
    quoted.add(run.scenario);
    const { output, fields, description, truth } = run.audit;
    const places =
      fields.find(({ name, question }) => name === field.name && question === field.question)?.places ?? [];
    const lines =
      places.length > 0
        ? places
            .slice(-3)
            .map(({ stream, line }) => quoteFrom(stream === 'stderr' ? output.stderr : output.stdout, line))
        : output.stdout.slice(-3);
    const [said, real] = truth[field.question] ? ['no', 'yes'] : ['yes', 'no'];
    const tree = run.tree?.changes.map(describeChange).join(', ') || 'unchanged';
    const lead = `In ${scenario}, "${field.name}" says ${said} and the truth is ${real}. The script: ${description} The tree: ${tree}.`;
    if (lines.length === 0) return [{ text: `${lead} Nothing was printed on stdout.` }];
    return [
      { text: `${lead} ${places.length > 0 ? 'The lines that mislead' : 'The output ends'}:` },
      { code: lines.map(shorten).join('\n') },
    ];
  });
}

// An indented value starts with a lone brace, and its telling part is at the end.
const quoteFrom = (lines: string[], line: number) =>
  lines[line - 1] === '{' ? lines.slice(-5).join('\n') : (lines[line - 1] ?? '');

const shorten = (line: string) => (line.length > 420 ? `${clip(line, 200)} ${line.slice(-200)}` : line);

function viewTreeOnly(card: Scorecard, runs: AuditRun[]): Block[] {
  const signal = card.signals.find(({ name }) => name === 'survived');
  const blind = runs.filter(({ scenario }) => signal && [...wrongIn(signal), ...signal.noAnswer].includes(scenario));
  const halfDone =
    'A task that is half done looks like one that is done, in the output and in the tree. Only --expect or --check can tell.';
  const heading: Block = { heading: 'What only a tree check covers', level: 3 };
  if (!card.isRead) return [];
  if (!signal?.field)
    return [heading, { text: `Whether work survived, in every run: the format has no field for it. ${halfDone}` }];
  const items = blind.map(
    ({ scenario, audit, signals }) =>
      `${scenario}: ${audit.description} The output says ${signals.survived.answer}, the tree ${audit.truth.survived ? 'yes' : 'no'}.`,
  );
  return [
    heading,
    ...(items.length > 0
      ? [
          { text: 'Even read in full, the output does not say rightly whether work survived in:' },
          { list: unique(items) },
        ]
      : []),
    { text: halfDone },
  ];
}
